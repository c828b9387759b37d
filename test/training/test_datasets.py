import json

import cv2
import numpy as np
import pytest

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import Camera, Rig, Side
from hand_pose_ros.geometry.calibration import write_calibration
from training.datasets import Samples


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "left").mkdir()
    for index in range(4):
        cv2.imwrite(str(tmp_path / f"left/{index}.png"), np.full((48, 64, 3), index, np.uint8))
    write_calibration(Rig.mono(Camera(width=64, height=48, fx=50, fy=50, cx=30, cy=20)), tmp_path)
    return tmp_path


def test_a_recording_gives_its_labelled_frames(folder):
    hand = {"side": "left", "joints": [None] + [[0.1, 0.0, 0.5]] * 20}
    lines = [{"frame": 1, "hands": [hand]}, {"frame": 3, "hands": []}]
    (folder / "truth.jsonl").write_text("\n".join(map(json.dumps, lines)))
    with_hand, empty = Samples(folder)
    assert [sample.images[0].max() for sample in (with_hand, empty)] == [1, 3]
    assert (with_hand.hands[0].side, empty.hands) == (Side.LEFT, ())
    np.testing.assert_allclose(with_hand.hands[0].pixels, [[np.nan] * 2] + [[40, 20]] * 20)


def test_a_recording_without_labels_is_refused(folder):
    with pytest.raises(InputError, match=r"truth\.jsonl"):
        Samples(folder)


def test_rhds_joints_lie_on_their_own_hands_masks(shared):
    samples, on_hand = Samples(shared / "datasets/RHD/evaluation"), []
    for sample in samples:
        for number, hand in enumerate(sample.hands, start=1):
            eye = sample.rig.eyes[0]
            u, v = hand.pixels[eye.camera.contains(hand.pixels)].round().astype(int).T
            on_hand += list(sample.masks[0][v, u] == number)
    assert len(samples) == 100
    assert np.mean(on_hand) > 0.8


def test_stb_gives_a_stereo_sample_whose_joints_match_its_pixels(shared):
    sample = Samples(shared / "datasets/STB")[0]
    (hand,) = sample.hands
    assert (len(sample.images), hand.side) == (2, Side.LEFT)
    np.testing.assert_allclose(sample.rig.eyes[0].project(hand.joints), hand.pixels, atol=0.01)
