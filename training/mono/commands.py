"""`python -m training presence`."""

import argparse
from pathlib import Path
from typing import Any

from hand_pose_ros.errors import InputError
from hand_pose_ros.networks.checkpoints import Identity, require_identity, save_weights
from hand_pose_ros.networks.registry import find_model

_IDENTITY = Identity("four_ch_net", "fast")
_FEWEST_PICTURES = 20


def add_commands(subparsers: Any) -> None:
    parser = subparsers.add_parser("presence", help="teach a trained 4CHNet what is not a hand")
    parser.add_argument("weights", type=Path, help="a checkpoint from four_ch_net_fast")
    parser.add_argument("--out", type=Path, required=True, metavar="PATH", help="a new checkpoint")
    parser.add_argument("--pictures", type=int, default=4000, help="to take crops from")
    parser.set_defaults(run=_refit)


def _refit(arguments: argparse.Namespace) -> None:
    from training.mono.presence import mine_crops, refit_presence

    if arguments.out.exists():
        raise InputError(f"{arguments.out} exists already; name a new file")
    if arguments.pictures < _FEWEST_PICTURES:
        raise InputError(f"--pictures must be {_FEWEST_PICTURES} or more, got {arguments.pictures}")
    require_identity(arguments.weights, _IDENTITY)
    network = find_model(_IDENTITY.network, arguments.weights).load()
    features, is_hand = mine_crops(arguments.weights, arguments.pictures)
    refit_presence(network.trunk, features, is_hand)
    save_weights(network, arguments.out, _IDENTITY)
    print(f"Refitted to {is_hand.sum()} hands and {(~is_hand).sum()} other crops: {arguments.out}")
