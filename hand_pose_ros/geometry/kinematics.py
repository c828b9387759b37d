"""The jointed hand: from a wrist pose, angles and bone lengths to joints and their axes."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numba import njit
from scipy.spatial.transform import Rotation

from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.geometry.hand import Side
from hand_pose_ros.geometry.skeleton import JOINT_COUNT, TYPICAL_HAND_LENGTH

# Each finger is a chain of five turns. The twist is not reported: it barely moves in a finger,
# but lets the thumb oppose.
SPREAD, BASE_BEND, TWIST, MIDDLE_BEND, END_BEND = range(5)
REPORTED_TURNS = [SPREAD, BASE_BEND, MIDDLE_BEND, END_BEND]

# A step in the hand's parameters is one vector with these parts.
POSITION, ROTATION, ANGLES, SHAPE = slice(0, 3), slice(3, 6), slice(6, 31), slice(31, 61)
POSE_SIZE, PARAMETER_COUNT = ANGLES.stop, SHAPE.stop

TYPICAL_SHAPE = 1e-3 * np.array(
    [
        [-20.0, -2.0, -25.0, 45.0, 32.0, 25.0],
        [-23.0, -4.0, -86.0, 38.0, 24.0, 21.0],
        [0.0, 0.0, -86.0, 44.0, 28.0, 22.0],
        [18.0, 0.0, -80.0, 41.0, 25.0, 22.0],
        [34.0, -4.0, -73.0, 32.0, 18.0, 18.0],
    ]
)
"""For each finger of a right hand: its base in the wrist's frame, then its three bones."""

LOWER_LIMITS = np.radians([[-45, -25, -50, -25, -35], *[[-35, -35, -25, -10, -15]] * 4])
UPPER_LIMITS = np.radians([[50, 75, 50, 85, 95], *[[35, 100, 25, 120, 95]] * 4])

_FLAT_ANGLES = np.radians([[35, 0, 55, 0, 0], *[[0] * 5] * 4])
"""What the chain turns by when every reported angle is zero."""
_TURN_AXES = (1, 0, 2, 0, 0)
_FIRST_ANGLE, _FIRST_SHAPE = ANGLES.start, SHAPE.start


def shape_of_length(hand_length: float) -> Array:
    return TYPICAL_SHAPE * (hand_length / TYPICAL_HAND_LENGTH)


@dataclass(frozen=True, eq=False)
class Skeleton:
    """A posed hand. Its frames follow OpenXR: +z towards the wrist, +y out of the back."""

    side: Side
    position: Array
    rig_from_wrist: Array
    angles: Array
    """(5 fingers, 5 turns) in radians; positive towards the thumb and the palm."""
    shape: Array
    """(5, 6), laid out as `TYPICAL_SHAPE` for either side."""

    @property
    def joints(self) -> Array:
        return self._posed[0]

    @property
    def jacobian(self) -> Array:
        """(21, 3, parameters): how each joint moves with a step."""
        return self._posed[2]

    @property
    def orientations(self) -> Array:
        """(21, 4) quaternions x, y, z, w."""
        return Rotation.from_matrix(self._posed[1], assume_valid=True).as_quat()

    @property
    def reported_angles(self) -> Array:
        return self.angles[:, REPORTED_TURNS].ravel()

    def stepped(self, step: Array) -> "Skeleton":
        """Move by a step of all parameters or of the pose alone, up to the joint limits."""
        angles = self.angles + step[ANGLES].reshape(5, 5)
        return Skeleton(
            self.side,
            self.position + step[POSITION],
            cv2.Rodrigues(step[ROTATION])[0] @ self.rig_from_wrist,
            np.minimum(np.maximum(angles, LOWER_LIMITS), UPPER_LIMITS),
            self.shape + step[SHAPE].reshape(5, 6) if len(step) > POSE_SIZE else self.shape,
        )

    def pose_step_from(self, other: "Skeleton") -> Array:
        """The step that takes `other` to this pose."""
        turn = cv2.Rodrigues(self.rig_from_wrist @ other.rig_from_wrist.T)[0]
        return np.concatenate(
            [self.position - other.position, turn.ravel(), (self.angles - other.angles).ravel()]
        )

    @cached_property
    def _posed(self) -> tuple[Array, Array, Array]:
        joints = np.empty((JOINT_COUNT, 3))
        frames = np.empty((JOINT_COUNT, 3, 3))
        jacobian = np.zeros((JOINT_COUNT, 3, PARAMETER_COUNT))
        joints[0], frames[:] = self.position, self.rig_from_wrist
        mirror = 1.0 if self.side is Side.RIGHT else -1.0
        _pose_fingers(mirror, self.angles + _FLAT_ANGLES, self.shape, joints, frames, jacobian)
        return joints, frames, jacobian


def pose_hand(
    side: Side,
    angles: Array,
    *,
    position: Array | None = None,
    rotation: Array | None = None,
    hand_length: float = TYPICAL_HAND_LENGTH,
) -> tuple[Array, Array]:
    """Joints (21, 3) and orientations (21, 4) of a typical hand, from the 20 reported angles."""
    turns = np.zeros((5, 5))
    turns[:, REPORTED_TURNS] = np.reshape(angles, (5, 4))
    skeleton = Skeleton(
        Side(side),
        np.zeros(3) if position is None else position,
        np.eye(3) if rotation is None else rotation,
        turns,
        shape_of_length(hand_length),
    )
    return skeleton.joints, skeleton.orientations


@njit(cache=True)
def _pose_fingers(
    mirror: float, angles: Array, shape: Array, joints: Array, frames: Array, jacobian: Array
) -> None:
    """Fill in the fingers, given the wrist's position in `joints[0]` and its axes in `frames`."""
    axes = np.empty((5, 3))
    for finger in range(5):
        base = 1 + 4 * finger
        first_shape = _FIRST_SHAPE + 6 * finger
        frame = frames[0].copy()

        for i in range(3):
            joints[base, i] = joints[0, i]
            for k in range(3):
                direction = frame[i, k] * (mirror if k == 0 else 1.0)
                joints[base, i] += direction * shape[finger, k]
                for joint in range(base, base + 4):
                    jacobian[joint, i, first_shape + k] = direction

        for turn in range(5):
            axis = _TURN_AXES[turn]
            sign = -1.0 if axis == 0 else mirror
            _turn_about_own_axis(frame, axis, sign * angles[finger, turn])
            bone = max(turn - TWIST, 0)
            for i in range(3):
                axes[turn, i] = sign * frame[i, axis]
                if turn >= TWIST:
                    length = shape[finger, 3 + bone]
                    joints[base + bone + 1, i] = joints[base + bone, i] - length * frame[i, 2]
                    for k in range(3):
                        frames[base + bone, i, k] = frames[base + 3, i, k] = frame[i, k]
                    for joint in range(base + bone + 1, base + 4):
                        jacobian[joint, i, first_shape + 3 + bone] = -frame[i, 2]

        for turn in range(5):
            pivot = base + max(turn - TWIST, 0)
            for joint in range(pivot + 1, base + 4):
                column = jacobian[joint, :, _FIRST_ANGLE + 5 * finger + turn]
                _swing(axes[turn], joints[pivot], joints[joint], column)

    for k in range(3):
        for i in range(3):
            axes[0, i] = i == k
        for joint in range(JOINT_COUNT):
            jacobian[joint, k, k] = 1.0
            _swing(axes[0], joints[0], joints[joint], jacobian[joint, :, 3 + k])


@njit(cache=True)
def _turn_about_own_axis(frame: Array, axis: int, angle: float) -> None:
    u, v = (axis + 1) % 3, (axis + 2) % 3
    cosine, sine = np.cos(angle), np.sin(angle)
    for i in range(3):
        along_u, along_v = frame[i, u], frame[i, v]
        frame[i, u] = cosine * along_u + sine * along_v
        frame[i, v] = cosine * along_v - sine * along_u


@njit(cache=True)
def _swing(axis: Array, pivot: Array, point: Array, velocity: Array) -> None:
    """Write the velocity of a point that turns about an axis through `pivot`."""
    for i in range(3):
        u, v = (i + 1) % 3, (i + 2) % 3
        velocity[i] = axis[u] * (point[v] - pivot[v]) - axis[v] * (point[u] - pivot[u])
