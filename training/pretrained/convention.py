"""Moves MediaPipe's landmarks to where this project's joints are: the centres of rotation."""

import numpy as np

from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.geometry.skeleton import FINGER_JOINTS, JOINT_COUNT, MIDDLE_KNUCKLE, TIPS, WRIST

DEPTH_SCALE = 0.4
"""MediaPipe gives depth in pixels times this."""

_MOVES = {
    WRIST: {MIDDLE_KNUCKLE: -0.05},
    1: {WRIST: 0.77, 2: -0.2, 5: 0.57, 17: -0.3},
    2: {1: 0.25, 3: 0.21},
    **{knuckle: {WRIST: -0.03, knuckle + 1: -0.18} for knuckle in FINGER_JOINTS[1:, 0]},
    **{tip: {tip - 1: -0.1} for tip in TIPS},
}
"""For each landmark, the share of the way that it moves towards others.

A robust regression of exact joints on the landmarks of 500 validation renders, pooled over the
fingers.
"""


def _blend() -> Array:
    matrix = np.eye(JOINT_COUNT)
    for joint, moves in _MOVES.items():
        matrix[joint, list(moves)] = list(moves.values())
        matrix[joint, joint] -= sum(moves.values())
    return matrix


JOINTS_FROM_LANDMARKS = _blend()
"""(21, 21); multiplies pixels, depths or points alike."""
