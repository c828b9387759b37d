import json
import pickle
from fractions import Fraction

import cv2
import numpy as np
import pytest
from bag_files import RIG
from scipy.io import savemat

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import Side
from hand_pose_ros.geometry.calibration import write_calibration
from hand_pose_ros.geometry.skeleton import TIPS
from hand_pose_ros.recordings import ReadOptions, open_recording

K = [[60.0, 0, 31.5], [0, 60.0, 23.5], [0, 0, 1]]
POINTS = np.column_stack([np.arange(42) / 1000, np.zeros(42), np.full(42, 0.5)])
"""x in millimetres is the joint's place in the publisher's order."""


def save(path, image=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(path, np.full((48, 64), image, np.uint8))


def places(hand):
    return np.rint(hand.joints[:, 0] * 1000).tolist()


@pytest.fixture
def stb(tmp_path):
    (tmp_path / "labels").mkdir()
    for sequence in ("B1Counting", "B1Random"):
        labels = np.repeat(POINTS[:21].T[..., None] * 1000, 11, axis=-1)
        labels[1] += np.arange(11)
        savemat(tmp_path / "labels" / f"{sequence}_BB.mat", {"handPara": labels})
        for number in (2, 10):
            for eye in ("left", "right"):
                save(tmp_path / "images" / sequence / f"BB_{eye}_{number}.png", number)
    return tmp_path


@pytest.fixture
def rhd(tmp_path):
    folder = tmp_path / "evaluation"
    seen = np.column_stack([POINTS[:, :2], np.arange(42) >= 21])
    save(folder / "color" / "00001.png")
    save(folder / "mask" / "00001.png", np.arange(64))
    labels = {key: {"xyz": POINTS, "uv_vis": seen, "K": np.array(K)} for key in (0, 1)}
    (folder / "anno_evaluation.pickle").write_bytes(pickle.dumps(labels, protocol=2))
    return tmp_path


@pytest.fixture
def onehand10k(tmp_path):
    save(tmp_path / "Train" / "source" / "7.jpg")
    save(tmp_path / "Train" / "mask" / "7.png", (np.arange(64) < 10) * 255)
    numbers = ",".join(["-1", "-1", *map(str, range(2, 42))])
    (tmp_path / "Train" / "label_joint.txt").write_text(f"7.jpg,64,48,1,{numbers}\r\n\r\n")
    return tmp_path


@pytest.fixture
def freihand(tmp_path):
    for number in range(4):
        save(tmp_path / "training" / "rgb" / f"{number:08d}.jpg")
    save(tmp_path / "training" / "mask" / "00000001.jpg", 255)
    (tmp_path / "training_K.json").write_text(json.dumps([K, K]))
    (tmp_path / "training_xyz.json").write_text(json.dumps(POINTS.reshape(2, 21, 3).tolist()))
    return tmp_path


@pytest.fixture
def thuhand17(tmp_path):
    for eye in ("left", "right"):
        save(tmp_path / "Test00" / f"frame5_{eye}.png")
    (tmp_path / "test_image.txt").write_text("Test00/frame5_left.png\n")
    (tmp_path / "test_label.txt").write_text("31.5 24.3 35.5 " * 6)
    write_calibration(RIG, tmp_path)
    return tmp_path


def test_stb_is_reordered_loses_its_palm_centre_and_breaks_between_sequences(stb):
    whole, one = open_recording(stb), open_recording(stb / "images" / "B1Random")
    assert (whole.frame_count, one.frame_count) == (4, 2)
    (hand,) = one.hands(1)
    assert places(hand)[1:9] == [17, 18, 19, 20, 13, 14, 15, 16]
    assert np.isnan(hand.joints[0]).all()
    assert (hand.side, hand.joints[1, 1], one.frame(1).left[0, 0]) == (Side.LEFT, 0.01, 10)
    assert whole.frame(2).stamp - whole.frame(1).stamp > 60
    assert len(open_recording(stb, ReadOptions(mono=True)).frame(0).images) == 1


def test_rhd_is_reordered_and_keeps_only_the_images_and_hands_that_are_there(rhd):
    recording = open_recording(rhd)
    (hand,) = recording.hands(0)
    assert (recording.frame_count, hand.side, recording.unrelated) == (1, Side.RIGHT, True)
    assert places(hand)[:6] == [21, 25, 24, 23, 22, 29]
    assert np.flatnonzero(recording.mask(0)[0] == 1).tolist() == list(range(18, 34))


def test_rhds_pickle_may_build_arrays_and_nothing_else(rhd):
    (rhd / "evaluation" / "anno_evaluation.pickle").write_bytes(pickle.dumps({0: Fraction(1, 2)}))
    with pytest.raises(InputError, match=r"asks for fractions\.Fraction"):
        open_recording(rhd)


def test_onehand10k_has_pixels_with_hidden_joints_unknown(onehand10k):
    recording = open_recording(onehand10k / "Train")
    (hand,) = recording.truth()[0].hands
    assert np.isnan(hand.pixels[0]).all()
    assert hand.pixels[20].tolist() == [40, 41]
    assert recording.mask(0)[0].tolist() == [1] * 10 + [0] * 54
    assert not recording.rig.eyes[0].camera.calibrated


def test_freihands_labels_and_masks_repeat_for_each_background(freihand):
    recording = open_recording(freihand)
    assert [places(recording.hands(index)[0])[0] for index in range(4)] == [0, 21, 0, 21]
    assert recording.hands(0)[0].pixels[0].tolist() == [31.5, 23.5]
    assert recording.mask(3).all()
    assert recording.mask(0) is None
    assert recording.frame(3).rig.eyes[0].camera.fx == 60


def test_thuhand17s_wrist_and_tips_are_triangulated(thuhand17):
    recording = open_recording(thuhand17)
    (hand,) = recording.hands(0)
    np.testing.assert_allclose(hand.joints[[0, *TIPS]], [[0, 0.1, 0.5]] * 6, atol=1e-6)
    assert np.isnan(hand.joints[1]).all()
    assert len(recording.frame(0).images) == 2


@pytest.mark.parametrize(
    ("layout", "name"),
    [
        ("stb", "B1Random_BB.mat"),
        ("stb", "BB_right_10.png"),
        ("rhd", "anno_evaluation.pickle"),
        ("onehand10k", "label_joint.txt"),
        ("onehand10k", "7.jpg"),
        ("freihand", "training_xyz.json"),
        ("thuhand17", "test_label.txt"),
        ("thuhand17", "right.yaml"),
    ],
)
@pytest.mark.parametrize("is_present", [False, True], ids=["missing", "damaged"])
def test_a_missing_or_damaged_file_is_named(request, layout, name, is_present):
    root = request.getfixturevalue(layout)
    file = next(root.rglob(name))
    file.write_text("nonsense") if is_present else file.unlink()
    with pytest.raises(InputError, match=name):
        list(open_recording(root))


def test_the_stb_sample_agrees_with_the_recording_made_from_it(shared):
    sample = open_recording(shared / "datasets" / "STB")
    pair = open_recording(shared / "recordings" / "stb-pair")
    np.testing.assert_allclose(
        sample.hands(0)[0].joints, pair.truth()[0].hands[0].joints, atol=1e-5
    )
    assert sample.rig.baseline == pytest.approx(pair.rig.baseline)


def test_the_rhd_samples_joints_project_onto_their_own_hands_masks(shared):
    sample = open_recording(shared / "datasets" / "RHD")
    on_own_mask = []
    for frame in sample:
        camera = frame.rig.eyes[0].camera
        for number, hand in enumerate(sample.hands(frame.index), start=1):
            pixels = camera.project(hand.joints)
            columns, rows = np.rint(pixels[camera.contains(pixels)]).astype(int).T
            on_own_mask += list(sample.mask(frame.index)[rows, columns] == number)
    assert np.mean(on_own_mask) > 0.8
