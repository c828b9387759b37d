import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_pose_ros.geometry import Side
from hand_pose_ros.geometry.kinematics import (
    LOWER_LIMITS,
    PARAMETER_COUNT,
    POSE_SIZE,
    TYPICAL_SHAPE,
    UPPER_LIMITS,
    Skeleton,
    pose_hand,
)
from hand_pose_ros.geometry.skeleton import BONES, TIPS, bone_lengths, hand_length


@pytest.fixture(params=range(6))
def skeleton(request):
    rng = np.random.default_rng(request.param)
    return Skeleton(
        list(Side)[request.param % 2],
        rng.normal(size=3),
        Rotation.random(rng=rng).as_matrix(),
        rng.uniform(0.9 * LOWER_LIMITS, 0.9 * UPPER_LIMITS),
        TYPICAL_SHAPE,
    )


def test_jacobian_matches_finite_differences(skeleton):
    steps = 1e-7 * np.eye(PARAMETER_COUNT)
    moved = np.stack([skeleton.stepped(step).joints for step in steps], axis=-1)
    assert np.allclose((moved - skeleton.joints[..., None]) / 1e-7, skeleton.jacobian, atol=1e-5)


def test_bones_keep_their_length_in_any_pose(skeleton):
    flat, _ = pose_hand(Side.RIGHT, np.zeros(20))
    assert np.allclose(bone_lengths(skeleton.joints), bone_lengths(flat))


def test_each_z_axis_points_along_its_bone_towards_the_wrist(skeleton):
    z_axes = Rotation.from_quat(skeleton.orientations).as_matrix()[..., 2]
    for parent, child in [*BONES[BONES[:, 0] > 0], (0, 9)]:
        bone = skeleton.joints[parent] - skeleton.joints[child]
        assert np.allclose(z_axes[parent], bone / np.linalg.norm(bone))
    assert np.allclose(z_axes[TIPS], z_axes[TIPS - 1])


def test_a_pose_step_undoes_stepping(skeleton):
    step = np.random.default_rng(0).uniform(-0.01, 0.01, POSE_SIZE)
    assert np.allclose(skeleton.stepped(step).pose_step_from(skeleton), step)


def test_steps_stop_at_the_joint_limits(skeleton):
    assert np.allclose(skeleton.stepped(np.full(POSE_SIZE, 9.0)).angles, UPPER_LIMITS)


@pytest.mark.parametrize(("side", "thumb_x"), [(Side.RIGHT, -1), (Side.LEFT, 1)])
def test_positive_angles_move_towards_the_thumb_and_the_palm(side, thumb_x):
    flat, _ = pose_hand(side, np.zeros(20))
    spread, _ = pose_hand(side, np.tile([0.2, 0, 0, 0], 5))
    bent, _ = pose_hand(side, np.tile([0, 0.2, 0.2, 0.2], 5))
    assert np.sign(flat[TIPS[0], 0]) == thumb_x
    assert (np.sign((spread - flat)[TIPS, 0]) == thumb_x).all()
    assert ((bent - flat)[TIPS, 1] < 0).all()


def test_hand_length_is_as_asked():
    joints, _ = pose_hand(Side.LEFT, np.full(20, 0.3), hand_length=0.2)
    assert hand_length(joints) == pytest.approx(0.2)
