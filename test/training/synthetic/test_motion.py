import numpy as np
import pytest

from hand_pose_ros.geometry.arrays import norm
from training.synthetic.filming import DEFAULT_RIG, performer
from training.synthetic.motion import RATE, Motion
from training.synthetic.staging import hands_touch


def perform(seed, **options):
    return Motion(**options).perform(np.random.default_rng(seed), performer(seed), DEFAULT_RIG)


@pytest.mark.parametrize("speed", [0.3, 1.5])
def test_the_wrist_reaches_its_peak_speed_in_view_of_both_eyes(speed):
    joints = np.array([hand.joints for (hand,) in perform(0, frames=120, peak_speed=speed)])
    assert norm(np.diff(joints[:, 0], axis=0)).max() * RATE == pytest.approx(speed, rel=0.06)
    assert all(eye.camera.contains(eye.project(joints)).all() for eye in DEFAULT_RIG.eyes)


def test_the_hand_slows_down_and_is_still_for_the_last_frames():
    joints = np.array([hand.joints for (hand,) in perform(1, frames=60, still_frames=10)])
    assert (joints[-10:] == joints[-1]).all()
    assert norm(joints[30] - joints[-1]).min() > 0.01
    assert norm(np.diff(joints, 2, axis=0)).max() < 0.005


@pytest.mark.parametrize("seed", range(4))
def test_two_hands_cross_without_touching(seed):
    script = perform(seed, frames=150, two_hands=True)
    gaps = [first.position[0] - second.position[0] for first, second in script]
    assert min(gaps) < -0.1 < 0.1 < max(gaps)
    assert not any(hands_touch(*hands) for hands in script)
    assert script[0][0].side != script[0][1].side
