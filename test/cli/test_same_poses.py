"""The same images give the same poses as a folder, as a bag, and played to the live node."""

import numpy as np
import pytest

from hand_pose_ros.cli import main
from hand_pose_ros.messages import hand_from_message
from hand_pose_ros.recordings.bags.bag import Bag
from hand_pose_ros.recordings.pose_files import read_poses

SAME = 1e-6
"""Metres, as a pose file rounds them."""


@pytest.fixture(scope="module")
def from_folder(folder, tmp_path_factory):
    out = tmp_path_factory.mktemp("poses") / "hands.jsonl"
    assert main(["track", str(folder), "--out", str(out)]) == 0
    return [poses.hands for poses in read_poses(out)]


def assert_same(results, expected):
    assert len(results) == len(expected) == 6
    for result, (wanted,) in zip(results, expected, strict=True):
        (hand,) = map(hand_from_message, result.hands)
        assert (hand.id, hand.side) == (wanted.id, wanted.side)
        np.testing.assert_allclose(hand.joints, wanted.joints, atol=SAME, rtol=0)


def test_a_bag_gives_what_the_folder_gave(hand_pose, bag, from_folder, tmp_path):
    assert hand_pose("track", bag, "--out", tmp_path / "hands.mcap")[0] == 0
    results = [message for _, _, message in Bag(tmp_path / "hands.mcap").messages(["/hands"])]
    assert_same(results, from_folder)


def test_the_live_node_gives_what_the_folder_gave(bag, from_folder):
    from ros_support import NodeProcess, Probe

    from hand_pose_ros.msg import HandArray

    topics = {f"{eye}/image": f"/{eye}/image_raw" for eye in ("left", "right")}
    with Probe() as probe, NodeProcess("stereo_tracker", remap=topics):
        results = probe.collect(HandArray, "hands")
        probe.wait_for(lambda: probe.node.count_publishers("hands"))
        with NodeProcess("play", parameters={"bag": str(bag), "lockstep": True}):
            probe.wait_for(lambda: len(results) == len(from_folder))
    assert_same(results, from_folder)
