"""`python -m training`: make data and train the networks."""

import argparse
import sys

from hand_pose_ros.errors import InputError
from training import commands, pack
from training.baselines.bi_pose_ren import commands as ablation_commands
from training.baselines.four_ch_net import commands as four_ch_net_commands
from training.finetune import commands as finetune_commands
from training.mono import commands as presence_commands
from training.photos import commands as photo_commands
from training.synthetic import commands as synthetic_commands


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (
        synthetic_commands,
        commands,
        presence_commands,
        finetune_commands,
        photo_commands,
        pack,
        ablation_commands,
        four_ch_net_commands,
    ):
        module.add_commands(subparsers)
    arguments = parser.parse_args(argv)
    try:
        arguments.run(arguments)
    except InputError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
