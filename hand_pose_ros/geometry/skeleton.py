"""The 21 joints: their names, order and bones."""

import numpy as np

from hand_pose_ros.geometry.arrays import Array, norm

FINGERS = ("thumb", "index", "middle", "ring", "little")
JOINT_NAMES = (
    "wrist",
    *(f"thumb_{joint}" for joint in ("cmc", "mcp", "ip", "tip")),
    *(f"{finger}_{joint}" for finger in FINGERS[1:] for joint in ("mcp", "pip", "dip", "tip")),
)
JOINT_COUNT = len(JOINT_NAMES)

WRIST = 0
THUMB_TIP = 4
INDEX_TIP = 8
MIDDLE_KNUCKLE = 9
FINGER_JOINTS = np.arange(1, JOINT_COUNT).reshape(5, 4)
"""One row for each finger, from base to tip."""
TIPS = FINGER_JOINTS[:, -1]
PALM = np.array([WRIST, *FINGER_JOINTS[1:, 0]])

BONES = np.array([(WRIST if joint % 4 == 1 else joint - 1, joint) for joint in range(1, 21)])
"""(parent, child); bone i ends at joint i + 1."""

TYPICAL_HAND_LENGTH = 0.18


def bone_lengths(joints: Array) -> Array:
    """The 20 lengths of joints shaped (..., 21, 3)."""
    return norm(joints[..., BONES[:, 1], :] - joints[..., BONES[:, 0], :])


def hand_length(joints: Array) -> float:
    """The sum of the bones from the wrist to the middle fingertip."""
    return float(bone_lengths(joints)[FINGER_JOINTS[2] - 1].sum())
