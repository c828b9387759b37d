from pathlib import Path

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_pose_ros.geometry.calibration import write_calibration
from hand_pose_ros.recordings import open_recording
from training.__main__ import main
from training.synthetic.cameras import rectified_rig

DEMO = Path(__file__).parents[3] / "demo"


def run(*arguments):
    main(list(map(str, arguments)))


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_rendered_recording_reads_back_with_its_truth(tmp_path, side):
    write_calibration(rectified_rig(320, 240, focal=260.0, baseline=0.09), tmp_path)
    yamls = [tmp_path / "left.yaml", tmp_path / "right.yaml"]
    out = tmp_path / "new" / "take"
    options = ["--frames", 3, "--side", side, "--kind", "infrared", "--calibration", *yamls]
    run("render", "--out", out, *options)
    with open_recording(out) as recording:
        frames, truth, rig = list(recording), recording.truth(), recording.rig
    assert len(frames) == len(truth) == 3
    assert rig.baseline == pytest.approx(0.09)
    (hand,) = truth[2].hands
    assert hand.side == side
    np.testing.assert_allclose(rig.eyes[0].project(hand.joints), hand.pixels, atol=0.01)
    for eye, image in zip(rig.eyes, frames[2].images, strict=True):
        columns, rows = eye.project(hand.joints).round().astype(int).T
        assert image[rows, columns].mean() > 2 * np.median(image)
    # It begins by showing the palm, so a right thumb is on the picture's right.
    assert (hand.pixels[4, 0] > hand.pixels[20, 0]) == (side == "right")
    axes = Rotation.from_quat(hand.orientations).as_matrix()
    assert (axes[[0, 9, 12], 2, 1] > 0.8).all()
    bone = hand.joints[5] - hand.joints[6]
    np.testing.assert_allclose(axes[5, :, 2], bone / np.linalg.norm(bone), atol=1e-3)


def test_a_folder_that_holds_anything_is_left_alone(tmp_path):
    (tmp_path / "left.mp4").write_text("mine")
    with pytest.raises(SystemExit, match="new or empty folder"):
        run("render", "--out", tmp_path, "--frames", 1)
    assert (tmp_path / "left.mp4").read_text() == "mine"


@pytest.mark.parametrize(
    ("option", "value", "named"),
    [("--frames", 0, "frames"), ("--still", 6, "still frames"), ("--speed", "nan", "peak speed")],
)
def test_an_option_out_of_range_is_named(tmp_path, option, value, named):
    with pytest.raises(SystemExit, match=f"{named} must be from .* got {value}"):
        run("render", "--out", tmp_path / "take", "--frames", 5, option, value)
    assert not (tmp_path / "take").exists()


def test_the_contact_sheet_has_a_tile_for_each_eye_of_each_sample(tmp_path):
    run("sheet", "--out", tmp_path / "sheet.png", "--count", 5)
    tiles = cv2.imread(str(tmp_path / "sheet.png")).reshape(2, 200, 8, 200, 3)
    assert tiles.any(axis=(1, 3, 4)).sum() == 10


def test_coverage_is_plotted_beside_a_recordings(tmp_path):
    run("coverage", "--out", tmp_path / "coverage.png", "--count", 10, "--compare", DEMO)
    assert cv2.imread(str(tmp_path / "coverage.png")).std() > 10


def test_the_demo_is_a_small_stereo_recording_with_truth():
    assert sum(path.stat().st_size for path in DEMO.iterdir()) < 3_000_000
    with open_recording(DEMO) as recording:
        assert recording.rig.is_stereo
        assert recording.frame_count == len(recording.truth())
