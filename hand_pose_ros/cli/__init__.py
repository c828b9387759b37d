"""The `hand-pose` command. Each subcommand's module is imported only when it runs."""

import logging
import sys
from collections.abc import Sequence
from importlib import import_module

from hand_pose_ros.cli.arguments import make_parser
from hand_pose_ros.errors import InputError

BAD_INPUT = 2
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    arguments = make_parser().parse_args(argv)
    logging.basicConfig(format="hand-pose: %(message)s")
    try:
        return import_module(f"{__name__}.{arguments.command}").run(arguments)
    except (InputError, OSError) as error:
        print(f"hand-pose: error: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
