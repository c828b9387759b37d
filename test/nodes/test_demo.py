import ipaddress
import os
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import cv2
import pytest

from hand_pose_ros.geometry.calibration import write_calibration
from hand_pose_ros.recordings.video import VideoReader

pytest.importorskip("ros_support")


needs_strace = pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")


def traced(command, file):
    calls = "trace=connect,sendto,sendmsg,sendmmsg"
    return ["strace", "-f", "--seccomp-bpf", "-e", calls, "-o", file, *command]


def addresses_in(trace):
    found = re.findall(r'(?:inet_addr\(|AF_INET6, )"([^"]+)"', trace.read_text())
    return set(map(ipaddress.ip_address, found))


@pytest.fixture(scope="module")
def demo(demo_frames, tmp_path_factory):
    """One run of the demo, and so of `play` and a tracker, traced where strace is installed."""
    folder = tmp_path_factory.mktemp("demo")
    recording, video, trace = folder / "my: recording #1", folder / "out/demo.mp4", folder / "trace"
    for eye, name in enumerate(("left", "right")):
        (recording / name).mkdir(parents=True)
        for frame in demo_frames:
            cv2.imwrite(str(recording / name / f"{frame.index}.png"), frame.images[eye])
    write_calibration(demo_frames[0].rig, recording)

    command = [sys.executable, "-m", "hand_pose_ros.nodes.demo", recording, "--video", video]
    if shutil.which("strace"):
        command = traced(command, trace)
    environment = os.environ | {"ROS_LOG_DIR": str(folder)}
    run = subprocess.run(command, capture_output=True, text=True, timeout=300, env=environment)
    assert run.returncode == 0, run.stderr
    return SimpleNamespace(output=run.stdout, recording=recording, video=video, trace=trace)


def test_the_demo_shows_poses_and_leaves_every_frames_overlay(demo, demo_frames, expected_hands):
    count, hand = len(demo_frames), expected_hands[0][0]
    assert f"wrist {hand.joints[0, 0]:+.3f}" in demo.output
    assert f"{count} results, {count} with a hand" in demo.output
    assert len(list(VideoReader(demo.video))) == count


@needs_strace
def test_the_nodes_send_nothing_off_the_machine(demo):
    addresses = addresses_in(demo.trace)
    assert addresses, "the trace should show DDS discovery"
    assert {each for each in addresses if not each.is_loopback} == set()


@needs_strace
def test_the_command_line_sends_nothing_at_all(demo, tmp_path):
    command = [sys.executable, "-m", "hand_pose_ros.cli", "track", demo.recording]
    command += ["--out", tmp_path / "poses.jsonl", "--video", tmp_path / "overlay.mp4"]
    subprocess.run(traced(command, tmp_path / "trace"), check=True, timeout=300)
    assert addresses_in(tmp_path / "trace") == set()
