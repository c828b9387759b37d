from itertools import islice
from pathlib import Path

import cv2
import pytest
from bag_files import camera_messages, write_bag

from hand_pose_ros.cli import main
from hand_pose_ros.geometry.calibration import write_calibration
from hand_pose_ros.recordings import open_recording

FRAMES = 6


@pytest.fixture(scope="session")
def demo():
    return Path(__file__).resolve().parents[2] / "demo"


@pytest.fixture(scope="session")
def folder(demo, tmp_path_factory):
    """The demo's first frames as images, with their truth. Tests must not change it."""
    folder = tmp_path_factory.mktemp("take")
    recording = open_recording(demo)
    write_calibration(recording.rig, folder)
    for frame in islice(recording, FRAMES):
        for eye, image in zip(("left", "right"), frame.images, strict=True):
            (folder / eye).mkdir(exist_ok=True)
            cv2.imwrite(folder / eye / f"{frame.index}.png", image)
    truth = (demo / "truth.jsonl").read_text().splitlines(keepends=True)
    (folder / "truth.jsonl").write_text("".join(truth[:FRAMES]))
    return folder


@pytest.fixture(scope="session")
def bag(folder, tmp_path_factory):
    """The same images."""
    recording = open_recording(folder)
    messages = camera_messages(
        (frame.images for frame in recording), recording.rig, encoding="bgr8"
    )
    return write_bag(tmp_path_factory.mktemp("bag") / "take", messages)


@pytest.fixture
def hand_pose(capsys):
    """Runs the command in this process; gives its exit status, output and messages."""

    def run(*arguments):
        status = main(list(map(str, arguments)))
        return status, *capsys.readouterr()

    return run
