from pathlib import Path

import cv2
import numpy as np
import pytest

from hand_pose_ros.networks.four_ch_net import SIZE
from hand_pose_ros.recordings import open_recording
from training.datasets import labelled_frames
from training.mono.crops import MASK_SIZE, STORED_SIZE, upright_crop
from training.mono.examples import example, random_framing


def spot(size, place, sigma):
    rows, columns = np.indices((size, size))
    return 255 * np.exp(-((columns - place[0]) ** 2 + (rows - place[1]) ** 2) / (2 * sigma**2))


def middle_of(picture):
    moments = cv2.moments(picture.astype(np.float32))
    return np.array([moments["m10"], moments["m01"]]) / moments["m00"] - (len(picture) - 1) / 2


@pytest.fixture(scope="module")
def crop():
    """The demo's hand, drawn as a spot on one knuckle."""
    with open_recording(Path(__file__).parents[2] / "demo") as recording:
        crop = upright_crop(next(labelled_frames(recording)))
    place = crop["points"][5, :2]
    crop["image"] = spot(STORED_SIZE, place, 4)[..., None]
    crop["mask"], crop["has_mask"] = spot(MASK_SIZE, (place - 0.5) / 2, 4), True
    return crop


@pytest.mark.parametrize("seed", range(12))
def test_image_mask_and_joints_go_through_a_framing_together(crop, seed):
    framing = random_framing(np.random.default_rng(seed))
    made = example(crop, framing)
    assert middle_of(made["image"][..., 0]) == pytest.approx(made["pose"][5, :2], abs=0.1)
    stride = SIZE / len(made["mask"])
    assert middle_of(made["mask"]) * stride == pytest.approx(made["pose"][5, :2], abs=0.2)
