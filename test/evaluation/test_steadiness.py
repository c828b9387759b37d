import numpy as np
import pytest
from pose_examples import JOINTS, hand, scored


def test_steady_motion_is_not_jitter():
    result = scored([[hand((5 * step, 0, 0))] for step in range(10)] + [[]] * 10).summary()
    assert result["tracked_share"] == 0.5
    assert result["jitter_mm"] == pytest.approx(0, abs=1e-6)
    assert result["bone_spread_mm"] == pytest.approx(0, abs=1e-6)
    assert result["fingertip_error_mm"] is result["hands_missed"] is None


def test_jitter_is_the_size_of_the_noise_on_a_moving_hand():
    noise = np.random.default_rng(0).normal(0, 2 / 3**0.5, (300, 21, 3))
    frames = [[hand(offsets + np.array([step, 0, 0]))] for step, offsets in enumerate(noise)]
    assert scored(frames).summary()["jitter_mm"] == pytest.approx(2, rel=0.05)


def test_still_jitter_looks_at_the_last_20_frames_alone():
    frames = [[hand((0, 0, 99))]] * 5 + [[hand((0, 0, 3))], [hand((0, 0, -3))]] * 10
    assert scored(frames).summary()["still_jitter_mm"] == pytest.approx(3)


def test_bone_spread_is_taken_for_each_hand_before_and_after_the_fit():
    def stretched(millimetres):
        joints = JOINTS.copy()
        joints[8, 1] -= millimetres / 1000
        return joints

    frames = [
        [
            hand(id=1, measured_joints=stretched(change), eye_disagreement=1.0, refined=True),
            hand(id=2, joints=JOINTS * 1.2, eye_disagreement=2.0, refined=False),
        ]
        for change in (10, -10)
    ]
    result = scored(frames).summary()
    assert result["unfitted_bone_spread_mm"] == pytest.approx(10 / 20)
    assert result["bone_spread_mm"] == pytest.approx(0, abs=1e-6)
    assert (result["eye_disagreement_px"], result["refined_share"]) == (1.5, 0.5)


def test_a_new_id_is_a_switch_unless_the_hand_was_away_or_is_elsewhere():
    frames = [[hand(id=1)], [], [hand(id=2)], *[[]] * 20, [hand(id=3)], [hand((400, 0, 0), id=4)]]
    assert scored(frames).summary()["id_switches"] == 1


def test_unrelated_photos_have_no_figures_over_time():
    result = scored([[hand(id=n)] for n in range(4)], [[hand()]] * 4, unrelated=True).summary()
    assert result["jitter_mm"] is result["bone_spread_mm"] is result["id_switches"] is None
