"""From joint angles to joints, spheres and skin, for a right hand in its wrist's axes.

Angles are (5, 4) radians, thumb first: spread towards the thumb, then three bends to the palm.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from hand_pose_ros.geometry.arrays import Array, norm, unit
from hand_pose_ros.geometry.skeleton import FINGER_JOINTS, TIPS
from training.synthetic.subjects import BONE_HEADS, Subject
from training.synthetic.template import FOREARM_BONE, PALM_BONE, load_template

_RESTING_SPREAD = np.radians([30.0, 2.0, 0.0, -2.0, -5.0])
_THUMB_ROLL = np.radians(55.0)
_ROLL_PER_BEND = np.array([0.6, 0.0, 0.0, -0.05, -0.14])
"""The thumb turns to face the fingers as it leaves the palm, and the little finger to meet it."""
_SQUEEZE = 0.82
"""Flesh gives way: two spheres may come as near as this share of their radii."""

# Spheres: three along each finger bone, then three along each of the palm's four metacarpals.
_ALONG_BONE = np.array([0.36, 0.68, 1.0])[:, None]
_ALONG_PALM = np.array([0.35, 0.65, 0.95])[:, None, None]
_FINGER = np.concatenate([np.repeat(np.arange(5), 9), np.full(12, 5)])
_STEP = np.concatenate([np.tile(np.arange(9), 5), np.full(12, -1)])
_IN_PALM = (_STEP < 2) | ((_FINGER == 0) & (_STEP < 4))
_MAY_COLLIDE = (_FINGER[:, None] != _FINGER) & ~(_IN_PALM[:, None] & _IN_PALM)
_MAY_COLLIDE &= ~(((_STEP < 3) & (_FINGER > 0))[:, None] & (_FINGER == 5))
_MAY_COLLIDE &= _MAY_COLLIDE.T


def turn(axis: int, angles: Array | float) -> Array:
    """Rotations (..., 3, 3) about x, y or z."""
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrices = np.zeros((*np.shape(angles), 3, 3))
    matrices[..., axis, axis] = 1
    matrices[..., first, first] = matrices[..., second, second] = np.cos(angles)
    matrices[..., second, first] = np.sin(angles)
    matrices[..., first, second] = -np.sin(angles)
    return matrices


def bone_axes(angles: Array, *, thumb_roll: float = _THUMB_ROLL) -> Array:
    """(..., 5, 3, 3, 3): the axes of each finger's bones."""
    roll = angles[..., 1] * _ROLL_PER_BEND
    roll[..., 0] += thumb_roll
    base = turn(1, angles[..., 0] + _RESTING_SPREAD) @ turn(0, -angles[..., 1]) @ turn(2, roll)
    bends = angles[..., 1:].cumsum(axis=-1) - angles[..., 1:2]
    return base[..., None, :, :] @ turn(0, -bends)


def finger_joints(subject: Subject, axes: Array) -> Array:
    """(..., 5, 3, 3): where each finger bone ends."""
    steps = (axes @ subject.bones[..., None])[..., 0]
    return subject.joints[FINGER_JOINTS[:, :1]] + steps.cumsum(axis=-2)


@dataclass(frozen=True, eq=False)
class Articulation:
    """One subject's hand with its finger bones turned to `axes`."""

    subject: Subject
    axes: Array

    @cached_property
    def joints(self) -> Array:
        joints = self.subject.joints.copy()
        joints[FINGER_JOINTS[:, 1:]] = finger_joints(self.subject, self.axes)
        return joints

    @cached_property
    def spheres(self) -> Array:
        """(57, 4) centres and radii that roughly fill the hand."""
        heads, tails = self.joints[BONE_HEADS, None], self.joints[BONE_HEADS + 1, None]
        fingers = heads + _ALONG_BONE * (tails - heads)
        knuckles = self.joints[FINGER_JOINTS[1:, 0]]
        palm = knuckles * (_ALONG_PALM + (1 - _ALONG_PALM) * (0.5, 0.0, 0.0))
        radii = np.repeat(self.subject.radii, 3)
        radii[:3] *= 1.2
        radii = np.append(radii, np.full(12, 0.058 * self.subject.hand_length))
        return np.column_stack([np.concatenate([*fingers, *palm]), radii])

    @property
    def collides(self) -> bool:
        """Whether a finger passes through another or through the palm."""
        centres, radii = self.spheres[:, :3], self.spheres[:, 3]
        too_near = cdist(centres, centres) < _SQUEEZE * (radii[:, None] + radii)
        return bool((too_near & _MAY_COLLIDE).any())

    def room_at(self, point: Array) -> float:
        """The radius of the largest ball there that only touches the hand."""
        return float((norm(self.spheres[:, :3] - point) - self.spheres[:, 3]).min())

    @property
    def pads(self) -> Array:
        """(5, 3): the skin with which each finger presses."""
        return self.joints[TIPS] - self.axes[:, 2, :, 1] * self.subject.radii[2::3, None]

    def skin(self, forearm: Array) -> Array:
        """The vertices, with the forearm turned by `forearm` from straight behind the hand.

        Dual quaternions keep a bent joint's volume, which blended matrices would lose.
        """
        template = load_template()
        turns = np.array([*self.axes.reshape(15, 3, 3) @ template.axes.mT, np.eye(3), forearm])
        turns[FOREARM_BONE] @= turn(0, -np.arcsin(-unit(template.elbow)[1]))
        shifts = np.zeros((len(turns), 3))
        rest = self.subject.joints[BONE_HEADS, :, None]
        shifts[:PALM_BONE] = self.joints[BONE_HEADS] - (turns[:PALM_BONE] @ rest)[..., 0]

        real = Rotation.from_matrix(turns, assume_valid=True).as_quat(canonical=True)
        chains = real[:PALM_BONE].reshape(5, 3, 4)
        for level in (1, 2):  # a fist turns a fingertip by more than half a circle
            chains[:, level] *= np.sign((chains[:, level] * chains[:, level - 1]).sum(1))[:, None]
        axis, cosine = real[:, :3], real[:, 3:]
        dual = [cosine * shifts + np.cross(shifts, axis), -(shifts * axis).sum(axis=1)]

        blend = np.column_stack([real, *dual]).T.astype(np.float32) @ template.weights.T
        blend /= np.sqrt((blend[:4] ** 2).sum(axis=0))
        q, w, d, dw = blend[:3], blend[3], blend[4:7], blend[7]
        v = self.subject.vertices.T.astype(np.float32, order="C")
        return (v + cross_rows(q, 2 * (cross_rows(q, v) + w * v) + d) + w * d - dw * q).T


def cross_rows(a: Array, b: Array) -> Array:
    """Cross products of vectors stored as (3, n), which is several times as fast as (n, 3)."""
    return np.array(
        [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
    )


def articulate(subject: Subject, angles: Array) -> Articulation:
    return Articulation(subject, bone_axes(angles))
