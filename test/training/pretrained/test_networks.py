from dataclasses import replace

import cv2
import numpy as np
import pytest

from hand_pose_ros.networks.loading import start_model
from hand_pose_ros.networks.loc_seg.palms import PALM_JOINTS, decode_palms
from hand_pose_ros.networks.openvino_import import CORE
from hand_pose_ros.networks.torch_engine import TorchEngine
from training.pretrained.files import pretrained_path
from training.pretrained.landmark_estimator import LandmarkEstimator
from training.pretrained.models import ARCHITECTURES, pretrained_model
from training.pretrained.palm_detector import PalmDetector

pytestmark = pytest.mark.usefixtures("pretrained")


def blotches(name, count):
    size = PalmDetector.SIZE if name.startswith("palm") else LandmarkEstimator.SIZE
    coarse = np.random.default_rng(0).integers(0, 256, (count, 12, 12, 3), np.uint8)
    return np.array([cv2.resize(image, (size, size)) for image in coarse])


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_a_torch_module_gives_its_tflite_files_outputs(name):
    images = blotches(name, 2)
    settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1}
    reference = CORE.compile_model(pretrained_path(name), "CPU", settings)
    outputs = TorchEngine(pretrained_model(name).load(), batch=1, device="cpu")(images)
    for row, image in enumerate(images):
        expected = reference(image[None, ..., ::-1] / np.float32(255)).to_tuple()
        for ours, theirs in zip(outputs, expected, strict=True):
            np.testing.assert_allclose(
                ours[row].ravel(), theirs.ravel(), atol=1e-4 * np.abs(theirs).max()
            )


@pytest.mark.parametrize("name", ["palm_detection_full", "hand_landmark_full"])
def test_the_engines_agree_in_f32(name, monkeypatch):
    monkeypatch.setitem(ARCHITECTURES, name, replace(ARCHITECTURES[name], needs_f32=True))
    images = blotches(name, 3)
    expected = TorchEngine(pretrained_model(name).load(), batch=1, device="cpu")(images)
    outputs = start_model(pretrained_model(name), threads=2, batch=2, device="cpu")(images)
    for ours, theirs in zip(outputs, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4 * np.abs(theirs).max(), strict=True)


def test_overlapping_anchors_merge_into_one_palm():
    offsets, logits = np.zeros((2016, 18)), np.full(2016, -1000.0)
    offsets[:, 2:4] = 40
    # Two anchors to a cell and 24 cells to a row: the cells at (row 1, column 2) and (1, 3).
    logits[[52, 54]] = 1.0
    logits[-1] = 3.0
    corner, merged = decode_palms(offsets, logits, min_score=0.5, anchors=PalmDetector.ANCHORS)
    assert (corner.score, merged.score) == pytest.approx((0.9526, 0.7311), abs=1e-4)
    np.testing.assert_allclose(corner.box, [163.5, 163.5, 203.5, 203.5])
    np.testing.assert_allclose(merged.keypoints, [[23.5, 11.5]] * 7)


def test_a_blank_image_shows_no_hand():
    assert PalmDetector()(np.full((192, 192, 3), 128, np.uint8)) == []
    assert LandmarkEstimator()([np.full((224, 224, 3), 128, np.uint8)]).presence[0] < 0.5


@pytest.mark.parametrize(("recording", "right"), [("webcam", True), ("stb-pair", False)])
def test_a_real_hand_is_found_on_its_own_side(shared, recording, right):
    folder = shared / "recordings" / recording
    if right:
        video = cv2.VideoCapture(str(folder / "left.mp4"))
        video.set(cv2.CAP_PROP_POS_FRAMES, 50)
        image = video.read()[1]
    else:
        image = cv2.imread(str(next((folder / "left").iterdir())))
    scale = image.shape[1] / PalmDetector.SIZE
    square = np.pad(image, ((0, image.shape[1] - len(image)), (0, 0), (0, 0)))
    (palm,) = PalmDetector()(cv2.resize(square, (192, 192), interpolation=cv2.INTER_AREA))
    keypoints = (palm.keypoints + 0.5) * scale - 0.5
    span = int(2.8 * (palm.box[2] - palm.box[0]) * scale)
    crop = cv2.resize(cv2.getRectSubPix(image, (span, span), keypoints[2].tolist()), (224, 224))

    found = LandmarkEstimator()([crop, crop[:, ::-1]])

    assert found.presence.min() > 0.9
    assert list(found.right > 0.5) == [right, not right]
    in_image = (found.pixels[0] - 111.5) * span / 224 + keypoints[2]
    assert np.abs(in_image[list(PALM_JOINTS)] - keypoints).mean() < 0.05 * span
    assert (found.pixels[0, :, 0] + found.pixels[1, :, 0]).mean() == pytest.approx(223, abs=2)
    exact = TorchEngine(pretrained_model("hand_landmark_full").load(), batch=1, device="cpu")(
        crop[None]
    )
    assert np.abs(exact[0].reshape(21, 3)[:, :2] - 0.5 - found.pixels[0]).mean() < 0.5
