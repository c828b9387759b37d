import json
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from hand_pose_ros.recordings.bags.bag import Bag
from hand_pose_ros.recordings.pose_files import read_poses
from hand_pose_ros.recordings.video import VideoReader

COMMAND = (sys.executable, "-m", "hand_pose_ros.cli")


def test_a_folder_gives_a_line_and_a_picture_for_every_frame(hand_pose, folder, tmp_path):
    out, video = tmp_path / "new" / "hands.jsonl", tmp_path / "hands.mp4"
    status, _, said = hand_pose("track", folder, "--out", out, "--video", video)
    assert (status, said.splitlines()[-1]) == (
        0,
        f"Hands in 6 of 6 frames; wrote {out} and {video}",
    )
    for poses, true in zip(read_poses(out), read_poses(folder / "truth.jsonl"), strict=True):
        (hand,) = poses.hands
        assert (poses.frame, poses.stamp_ns) == (true.frame, true.stamp_ns)
        assert (hand.side, hand.depth_source) == (true.hands[0].side, "stereo")
        assert np.linalg.norm(hand.joints - true.hands[0].joints, axis=1).mean() < 0.04
    assert len(list(VideoReader(video))) == 6


def test_mono_photos_are_each_tracked_afresh_with_the_settings_given(hand_pose, folder):
    def hands(length):
        options = ("--mono", "--photos", "--hand-length", length)
        _, printed, _ = hand_pose("track", folder, "--out", "-", *options)
        return [json.loads(line)["hands"][0] for line in printed.splitlines()]

    small, large = hands(0.15), hands(0.21)
    assert {hand["depth_source"] for hand in small} == {"hand_size"}
    assert len({hand["id"] for hand in small}) == 6
    assert large[0]["joints"][0][2] / small[0]["joints"][0][2] == pytest.approx(1.4, abs=0.05)


def test_no_output_replaces_an_input_by_any_name(hand_pose, demo, bag, tmp_path):
    take = shutil.copytree(demo, tmp_path / "take")
    (tmp_path / "link.mp4").symlink_to(take / "left.mp4")
    (tmp_path / "hard.mcap").hardlink_to(bag / "take.mcap")
    before = {path: path.read_bytes() for path in (*take.iterdir(), *bag.iterdir())}
    for arguments in (
        ("track", take, "--out", take / "truth.jsonl"),
        ("track", take, "--mono", "--video", take / ".." / "take" / "right.mp4"),
        ("track", take / "left.mp4", "--video", tmp_path / "link.mp4"),
        ("track", bag, "--out", tmp_path / "hard.mcap"),
        ("evaluate", take, "--report", take / "left.yaml"),
        ("evaluate", bag, "--json", bag / "metadata.yaml"),
        ("evaluate", bag, "--truth", take / "truth.jsonl", "--json", take / "truth.jsonl"),
    ):
        status, _, said = hand_pose(*arguments)
        assert (status, "would overwrite the input" in said) == (2, True), arguments
    assert hand_pose("track", bag, "--out", bag)[0] == 2
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--max-hands", "0"), "--max-hands: Input should be greater than or equal to 1, got 0"),
        (("--video", "a.gif"), "--video must end in one of .mp4"),
        (("--calibration", "absent.yaml"), "absent.yaml"),
        (("--camera", "kinect"), "must be one of leap_motion"),
        (("--weights", "absent.safetensors"), "absent.safetensors"),
    ],
)
def test_a_run_that_cannot_start_says_why_and_leaves_earlier_results(
    hand_pose, folder, tmp_path, options, message
):
    out = tmp_path / "hands.jsonl"
    out.write_text("earlier")
    status, _, said = hand_pose("track", folder, "--out", out, *options)
    assert (status, out.read_text()) == (2, "earlier")
    assert message in said


def test_ctrl_c_leaves_a_whole_bag_and_video_of_the_same_frames(demo, tmp_path):
    take, out, video = tmp_path / "take", tmp_path / "hands.mcap", tmp_path / "hands.mp4"
    take.mkdir()
    first = next(iter(VideoReader(demo / "left.mp4")))[1]
    (take / "0.ppm").write_bytes(
        b"P6 %d %d 255\n" % first.shape[1::-1] + first[..., ::-1].tobytes()
    )
    for number in range(1, 3000):
        (take / f"{number}.ppm").symlink_to("0.ppm")
    arguments = ("track", take, "--out", out, "--video", video, "--threads", "1")
    with subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not video.exists():
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        said = process.communicate()[1]
    assert (process.returncode, "Interrupted" in said) == (130, True), said
    written = Bag(out)
    assert not written.damage
    assert 0 < written.topics["/hands"].count == len(list(VideoReader(video))) < 3000


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "track", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "pydantic" in loaded
    assert not loaded & {"torch", "openvino", "numba", "scipy", "av", "cv2", "rosbags"}
    assert "--max-hands" in result.stdout
