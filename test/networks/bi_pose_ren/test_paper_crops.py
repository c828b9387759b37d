import numpy as np
import pytest
from bright_hands import open_hand, pictures_of, stereo_rig
from hypothesis import given
from hypothesis import strategies as st

from hand_pose_ros.geometry import Lens
from hand_pose_ros.networks.bi_pose_ren.paper_crops import (
    INPUT_SIZE,
    JOINTS,
    Window,
    moved_labels,
    network_input,
    segment,
)

RIG = stereo_rig()


@given(st.floats(-0.3, 0.3), st.floats(-0.3, 0.3), st.floats(0.2, 1.0))
def test_the_pose_is_recovered_from_its_labels(x, y, z):
    joints = open_hand((x, y, z))
    window = Window(RIG, joints.mean(axis=0))
    np.testing.assert_allclose(window.decode(window.encode(joints)), joints, atol=1e-7)
    np.testing.assert_allclose(window.encode(window.centre), 0, atol=1e-9)


@given(st.floats(0.9, 1.3), st.floats(-0.05, 0.05), st.floats(-0.05, 0.05))
def test_labels_follow_their_joints_when_the_crop_moves(scale, right, down):
    window = Window(RIG, np.array([0.02, 0.0, 0.3]))
    point = np.array([0.06, -0.05, 0.27])
    rows, columns = np.indices((window.crops.left.size,) * 2)
    spots = [crop.project(point) for crop in (window.crops.left, window.crops.right)]
    pictures = [250 * np.exp(-((columns - u) ** 2 + (rows - v) ** 2) / 18) for u, v in spots]
    inputs = network_input(np.array(pictures, np.uint8), scale=scale, shift=(right, down))
    column, disparity, row = moved_labels(window.encode(point), scale=scale, shift=(right, down))
    places = (np.indices((INPUT_SIZE,) * 2)[::-1] + 0.5) / INPUT_SIZE - 0.5
    for (image, _), sign in zip(inputs, (1, -1), strict=True):
        seen = (places * image).sum(axis=(1, 2)) / image.sum()
        np.testing.assert_allclose(seen, (column + sign * disparity / 2, row), atol=1e-3)


def test_another_camera_gives_the_same_input_and_labels():
    joints, seen = open_hand(), []
    for rig in (RIG, stereo_rig(focal=330.0, lens=Lens("equidistant", (0.0,) * 4), toe_in=0.1)):
        window, pictures = segment(rig, pictures_of(rig, joints))
        seen.append((network_input(pictures)[:, 1] > 127, window.encode(joints[JOINTS])))
    (masks, labels), (other_masks, other_labels) = seen
    assert (masks & other_masks).sum() / (masks | other_masks).sum() > 0.8
    np.testing.assert_allclose(labels, other_labels, atol=0.03)


def test_the_mask_takes_in_dim_skin_and_leaves_out_specks():
    images = pictures_of(RIG, open_hand())
    _, plain = segment(RIG, images)
    for image in images:
        image[:140][image[:140] > 50] = 50  # between the two thresholds
        image[235:241, 250:256] = 255
    _, pictures = segment(RIG, images)
    assert pictures.max() <= 180
    assert pictures[pictures > 0].min() > 40
    assert (pictures > 0).sum() == pytest.approx((plain > 0).sum(), rel=0.08)


def test_the_largest_hand_is_taken_unless_another_is_asked_for():
    near, far = open_hand((-0.08, 0.08, 0.3)), open_hand((0.2, 0.08, 0.5))
    images = pictures_of(RIG, near, far)
    assert segment(RIG, images)[0].holds(near)
    assert segment(RIG, images, near=far)[0].holds(far)


@pytest.mark.parametrize(("hands", "ground"), [(0, 0), (0, 200), (1, 50), (1, 120)])
def test_there_is_no_hand_but_a_bright_one_on_a_dark_ground(hands, ground):
    assert segment(RIG, pictures_of(RIG, *[open_hand()] * hands, ground=ground)) is None


def test_swapped_eyes_give_no_hand():
    assert segment(RIG, pictures_of(RIG, open_hand())[::-1]) is None
