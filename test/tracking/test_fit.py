import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_pose_ros.geometry import Side
from hand_pose_ros.geometry.arrays import norm, unit
from hand_pose_ros.geometry.kinematics import LOWER_LIMITS, UPPER_LIMITS, Skeleton, shape_of_length
from hand_pose_ros.geometry.skeleton import FINGER_JOINTS, TIPS, bone_lengths, hand_length
from hand_pose_ros.tracking.fit import fit_skeleton, rough_skeleton
from hand_pose_ros.tracking.priors import RELAXED_ANGLES, ShapeBelief
from hand_pose_ros.tracking.sighting import Sighting
from hand_pose_ros.tracking.smoothing import PoseFilter

FRAME = 1 / 30


def random_hand(rng, length=0.18):
    curl = rng.uniform(0, 1, (5, 1)) * np.radians([0, 45, 0, 60, 35])
    return Skeleton(
        list(Side)[rng.integers(2)],
        rng.uniform((-0.1, -0.1, 0.4), (0.1, 0.1, 0.6)),
        Rotation.random(rng=rng).as_matrix(),
        RELAXED_ANGLES + curl - np.radians([0, 15, 0, 15, 10]),
        shape_of_length(length),
    )


def sight(joints, *, origin=(0.0, 0.0, 0.0), has_scale=True, depth_sigma=0.004):
    offsets = joints - origin
    return Sighting(
        origin=np.array(origin),
        rays=unit(offsets),
        ray_sigma=np.full(21, 0.004),
        log_ranges=np.log(norm(offsets)) + (0 if has_scale else 3),
        range_sigma=np.full(21, depth_sigma / 0.5),
        has_scale=has_scale,
    )


def noisy(joints, rng):
    return joints + unit(joints) * rng.normal(0, 0.004, (21, 1)) + rng.normal(0, 0.001, (21, 3))


def fit(side, sightings, shape=None):
    shape = shape or ShapeBelief(0.18)
    start = rough_skeleton(side, sightings[0].points(0.8), shape.mean)
    return fit_skeleton(start, sightings, shape=shape, iterations=20)


@pytest.fixture(params=range(8))
def rng(request):
    return np.random.default_rng(request.param)


def test_any_pose_and_size_is_recovered(rng):
    hand = random_hand(rng, rng.uniform(0.15, 0.22))
    found = fit(hand.side, [sight(hand.joints)]).skeleton
    assert norm(found.joints - hand.joints).max() < 0.003
    assert np.degrees(norm(found.pose_step_from(hand)[3:6])) < 3


def test_one_eye_takes_its_depth_from_the_hand_length(rng):
    hand = random_hand(rng, 0.2)
    sighting = sight(hand.joints, has_scale=False)
    for length in (0.2, 0.16):
        found = fit(hand.side, [sighting], ShapeBelief(length)).skeleton
        assert hand_length(found.joints) == pytest.approx(length, abs=1e-4)
        assert np.allclose(found.position, hand.position * length / 0.2, atol=0.008)


def test_one_eyes_wrong_finger_spoils_no_other(rng):
    hand = random_hand(rng)
    wrong = hand.joints.copy()
    wrong[FINGER_JOINTS[1, 1:]] += (0.04, 0.03, 0)
    sightings = [
        sight(joints, origin=origin, has_scale=False, depth_sigma=0.015)
        for joints, origin in ((hand.joints, (0.0, 0, 0)), (wrong, (0.1, 0, 0)))
    ]
    errors = norm(fit(hand.side, sightings).skeleton.joints - hand.joints)
    assert np.delete(errors, FINGER_JOINTS[1]).max() < 0.008


def test_nonsense_still_gives_a_hand_within_its_limits(rng):
    found = fit(Side.LEFT, [sight(rng.normal((0, 0, 0.5), 0.05, (21, 3)))]).skeleton
    assert np.isfinite(found.joints).all()
    assert (found.angles >= LOWER_LIMITS).all()
    assert (found.angles <= UPPER_LIMITS).all()


def test_bone_lengths_are_learnt_from_noisy_frames():
    rng, belief = np.random.default_rng(0), ShapeBelief(0.18)
    shape = shape_of_length(0.2)
    shape[:, 3:] += rng.normal(0, 0.003, (5, 3))
    for _ in range(150):
        pose = random_hand(rng)
        hand = Skeleton(pose.side, pose.position, pose.rig_from_wrist, pose.angles, shape)
        found = fit(hand.side, [sight(noisy(hand.joints, rng))], belief)
        belief.learn(found.skeleton.shape, found.shape_information)
    assert np.abs(bone_lengths(found.skeleton.joints) - bone_lengths(hand.joints)).max() < 0.002


def test_sigma_rises_for_a_finger_that_is_not_seen(rng):
    hand = random_hand(rng)
    seen = ~np.isin(np.arange(21), FINGER_JOINTS[3, 1:])
    sigma = fit(hand.side, [sight(hand.joints).of_joints(seen)]).joint_sigma
    assert sigma[TIPS[3]] > 3 * sigma[TIPS[1]]


def follow(path, rng, *, strength=1.0):
    """The smoothed and the true fingertips of a hand whose wrist moves along `path`."""
    hand, belief, found, true = random_hand(rng), ShapeBelief(0.18), [], []
    pose_filter = None
    for frame, offset in enumerate(path):
        joints = hand.joints + offset
        result = fit(hand.side, [sight(noisy(joints, rng))], belief)
        belief.learn(result.skeleton.shape, result.shape_information)
        pose_filter = pose_filter or PoseFilter(result, -FRAME)
        expected = pose_filter.expect(frame * FRAME).skeleton
        found.append(pose_filter.update(result, expected, frame * FRAME, strength=strength).joints)
        true.append(joints)
    return np.array(found)[:, TIPS], np.array(true)[:, TIPS]


def test_smoothing_stills_a_still_hand():
    rough, smooth = (
        follow(np.zeros((60, 3)), np.random.default_rng(0), strength=strength)[0][-20:].std(axis=0)
        for strength in (0.0, 1.0)
    )
    assert norm(smooth).mean() < 0.5 * norm(rough).mean()


@pytest.mark.parametrize("direction", [(1, 0, 0), (0, 0, 1)])
def test_a_sudden_start_at_half_a_metre_a_second_lags_less_than_a_frame(rng, direction):
    travel = 0.5 * FRAME * np.arange(-30, 12).clip(0)
    found, true = follow(travel[:, None] * direction, rng)
    frames_behind = ((true - found) @ direction).mean(axis=1) / (0.5 * FRAME)
    assert frames_behind.max() < 0.5
