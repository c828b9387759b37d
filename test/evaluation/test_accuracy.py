"""Each expected figure is worked out by hand."""

import numpy as np
import pytest
from pose_examples import JOINTS, RIG, hand, scored
from scipy.spatial.transform import Rotation

from hand_pose_ros.geometry import Side
from hand_pose_ros.recordings.poses import HandRecord

TRUE = [hand()]


def summary(*frames, true=TRUE):
    return scored(frames, [true] * len(frames)).summary()


def at(joint, offset):
    offsets = np.zeros((21, 3))
    offsets[joint] = offset
    return offsets


def test_a_shift_is_an_absolute_error_and_no_relative_one():
    result = summary([hand((3, 4, 0))], [hand((0, 0, 10))], [hand((0, 0, 45))])
    assert result["fingertip_error_mm"] == pytest.approx(20)
    assert result["worst_frame_mm"] == pytest.approx(45)
    assert result["absolute"]["median_mm"] == pytest.approx(10)
    assert result["absolute"]["joints"]["index_tip"] == pytest.approx(
        {"mean_mm": 20, "median_mm": 10}
    )
    assert result["wrist_and_tips_within_20_mm"] == pytest.approx(2 / 3)
    # Each error e adds (high - e) / (high - low), within 0 and 1.
    assert result["absolute"]["auc_0_30"] == pytest.approx((25 + 20 + 0) / 30 / 3)
    assert result["absolute"]["auc_0_50"] == pytest.approx((45 + 40 + 5) / 50 / 3)
    assert result["absolute"]["auc_20_50"] == pytest.approx((1 + 1 + 5 / 30) / 3)
    assert result["root_relative"]["mean_mm"] == pytest.approx(0, abs=1e-6)
    assert result["knuckle_relative_error_mm"] == pytest.approx(0, abs=1e-6)


def test_one_bad_joint_fails_its_hand_but_only_itself_in_pck():
    result = summary([hand(at(6, (0, 0, 31.5)))], [hand()])["absolute"]
    assert (result["success"][31], result["success"][32]) == (0.5, 1)
    assert (result["pck"][31], result["pck"][32]) == (pytest.approx(41 / 42), 1)
    assert result["wrist_and_tips_success"][1] == 1


def test_scaling_by_the_index_fingers_first_bone_forgives_size_alone():
    larger = JOINTS[0] + 1.5 * (JOINTS - JOINTS[0])
    result = summary([hand(joints=larger)])
    assert result["root_relative"]["joints"]["middle_tip"]["mean_mm"] == pytest.approx(75)
    assert result["scaled"]["mean_mm"] == pytest.approx(0, abs=1e-6)
    # With that bone twice as long, the hand is halved: the middle tip is at 75 mm, not 150.
    result = summary([hand(at(6, (0, -30, 0)))])
    assert result["scaled"]["joints"]["middle_tip"]["mean_mm"] == pytest.approx(75)


def test_without_a_true_wrist_the_root_is_the_middle_knuckle():
    result = summary([hand(at(9, (0, 0, 10)))], true=[hand(at(0, np.nan))])
    assert result["root_relative"]["mean_mm"] == pytest.approx(19 * 10 / 20)
    assert result["absolute"]["joints"]["wrist"]["mean_mm"] is None
    assert result["wrist_angle_error_deg"] is None


def test_a_missed_hand_or_joint_fails_at_every_threshold():
    result = summary([hand()], [], [hand(at(8, np.nan))], [hand()])
    assert (result["hands_missed"], result["found_share"]) == (1, 0.75)
    assert result["fingertip_error_mm"] == 0
    assert result["absolute"]["success"][-1] == 0.5
    assert result["absolute"]["pck"][-1] == result["absolute"]["auc_0_50"] == pytest.approx(62 / 84)
    assert result["scaled"]["auc_0_50"] == pytest.approx(62 / 84)


def test_a_hand_elsewhere_is_invented_but_one_at_a_wild_depth_is_scored():
    elsewhere = summary([hand((400, 0, 0))])
    assert (elsewhere["hands_missed"], elsewhere["hands_invented"]) == (1, 1)
    assert elsewhere["fingertip_error_mm"] is None
    assert summary([hand(joints=JOINTS * 5)])["fingertip_error_mm"] > 2000
    assert summary([hand()], true=[])["hands_invented"] == 1


def test_two_hands_are_matched_by_place_whatever_their_order_and_side():
    true = [hand((-100, 0, 0), side=Side.LEFT), hand((100, 0, 0))]
    result = summary([hand((102, 0, 0)), hand((-104, 0, 0))], true=true)
    assert (result["fingertip_error_mm"], result["side_right_share"]) == (pytest.approx(3), 0.5)


def test_unlabelled_frames_and_hands_out_of_view_do_not_count():
    result = scored([[hand((0, 0, 7))], [], []], [TRUE, None, [hand((2000, 0, 0))]]).summary()
    assert (result["labelled_frames"], result["true_hands"], result["hands_missed"]) == (2, 1, 0)


def test_an_id_switch_is_a_true_hands_id_changing_even_across_a_gap():
    frames = [[hand(id=1)], [hand(id=1)], [], [hand(id=2)], [hand(id=1)]]
    assert summary(*frames)["id_switches"] == 2


def test_the_wrists_angle_comes_from_orientations_or_else_from_the_palm():
    turn = Rotation.from_rotvec([0, 25, 0], degrees=True)
    turned = turn.apply(JOINTS - JOINTS[0]) + JOINTS[0]
    assert summary([hand(joints=turned)])["wrist_angle_error_deg"] == pytest.approx(25)
    stated = [hand(orientations=np.tile(each.as_quat(), (21, 1))) for each in (turn, turn.inv())]
    assert summary(stated[:1], true=stated[1:])["wrist_angle_error_deg"] == pytest.approx(50)


def test_the_share_within_sigma_leaves_out_joints_without_one():
    sigma = np.array([0.02] * 5 + [0.005] * 15 + [np.inf])
    assert summary([hand((0, 0, 10), sigma=sigma)])["within_sigma_share"] == 0.25


@pytest.mark.parametrize("fields", [{}, {"joints": JOINTS}])
def test_truth_in_2d_scores_pixels(fields):
    pixels = np.full((21, 2), np.nan)
    pixels[:2] = (100, 100), (160, 180)
    reported = HandRecord(pixels=np.nan_to_num(pixels) + np.array([3, 4]), **fields)
    result = summary([reported], true=[HandRecord(pixels=pixels)])
    assert (result["pixel_error_px"], result["pixel_error_share"]) == (5, pytest.approx(0.05))
    assert result["fingertip_error_mm"] is result["absolute"] is None


def test_a_hand_without_pixels_is_projected_to_meet_truth_in_2d():
    true = HandRecord(pixels=RIG.eyes[0].project(JOINTS) + np.array([0, 2]))
    assert summary([hand()], true=[true])["pixel_error_px"] == pytest.approx(2)
