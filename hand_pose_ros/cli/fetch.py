"""`hand-pose fetch`."""

from argparse import Namespace

from hand_pose_ros.networks.pretrained import fetch_pretrained


def run(_: Namespace) -> int:
    print(f"The pretrained networks are in {fetch_pretrained()}")
    return 0
