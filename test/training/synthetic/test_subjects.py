from itertools import combinations

import numpy as np
import pytest

from hand_pose_ros.geometry.arrays import norm, unit
from hand_pose_ros.geometry.skeleton import TIPS, hand_length
from training.synthetic.articulation import articulate
from training.synthetic.poses import BASIC_POSES, basic_pose, random_pose
from training.synthetic.subjects import SUBJECTS, subject
from training.synthetic.template import load_template


def winding_numbers(points, vertices):
    """About one for a point inside the skin, and zero outside."""
    a, b, c = (unit(vertices[corner] - points[:, None]) for corner in load_template().triangles.T)
    volume = (a * np.cross(b, c)).sum(axis=-1)
    return np.arctan2(volume, 1 + (a * b + b * c + c * a).sum(axis=-1)).sum(axis=1) / (2 * np.pi)


def test_no_person_is_in_two_splits():
    assert not any(set(a) & set(b) for a, b in combinations(SUBJECTS.values(), 2))


def test_hands_span_the_adult_lengths_with_the_middle_knuckle_on_the_wrists_axis():
    joints = np.array([subject(number).joints for number in range(150)])
    lengths = list(map(hand_length, joints))
    assert 0.15 <= min(lengths) < 0.16 < 0.21 < max(lengths) <= 0.22
    np.testing.assert_allclose(unit(joints[:, 9]), [(0, 0, -1)] * 150, atol=1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_joints_lie_inside_the_skin_in_any_pose(seed):
    hand = articulate(subject(seed), random_pose(np.random.default_rng(seed), subject(seed)))
    assert (winding_numbers(hand.joints, hand.skin(np.eye(3))) > 0.8).all()


@pytest.mark.parametrize("number", range(4))
def test_a_fingertip_is_five_millimetres_short_of_its_end(number):
    hand = articulate(subject(number), basic_pose(subject(number), "open"))
    tips, skin = hand.joints[TIPS], hand.skin(np.eye(3))
    along = unit(tips - hand.joints[TIPS - 1])
    assert (winding_numbers(tips + 0.003 * along, skin) > 0.8).all()
    assert (winding_numbers(tips + 0.0055 * along, skin) < 0.2).all()


def test_there_are_sixteen_distinct_basic_poses():
    poses = [articulate(subject(0), basic_pose(subject(0), name)).joints for name in BASIC_POSES]
    assert len(poses) == 16
    assert min(norm(a - b).max() for a, b in combinations(poses, 2)) > 0.015


def test_a_pinch_brings_the_tips_together():
    for person in map(subject, range(10)):
        joints = articulate(person, basic_pose(person, "pinch")).joints
        assert 0.01 < norm(joints[4] - joints[8]) < 0.025


def test_crossed_fingers_collide_and_an_open_hand_never_does():
    crossed = np.zeros((5, 4))
    crossed[1:3, 0] = (-0.25, 0.25)
    assert articulate(subject(0), crossed).collides
    for person in map(subject, range(100)):
        assert not articulate(person, basic_pose(person, "open")).collides


def test_no_fingertip_enters_another_finger():
    rng = np.random.default_rng(0)
    for person in map(subject, range(60)):
        joints = articulate(person, random_pose(rng, person)).joints
        fingers = joints[1:].reshape(5, 4, 3)
        axes = np.linspace(fingers[:, 1:3], fingers[:, 2:], 8).swapaxes(0, 1).reshape(5, -1, 3)
        for a, b in combinations(range(5), 2):
            assert norm(axes[a][:, None] - axes[b]).min() > 0.045 * person.hand_length
