"""How far one reported hand is from the true one.

Each joint's error is NaN where the truth does not know the joint, and infinite where the tracker
does not, so that what a tracker leaves out counts against it.
"""

from enum import StrEnum

import numpy as np
from scipy.spatial.transform import Rotation

from hand_pose_ros.geometry.arrays import Array, cross, norm, unit
from hand_pose_ros.geometry.skeleton import FINGER_JOINTS, JOINT_COUNT, MIDDLE_KNUCKLE, TIPS, WRIST
from hand_pose_ros.recordings.poses import HandRecord

WRIST_AND_TIPS = np.array([WRIST, *TIPS])
"""The six joints that Bi-Pose-REN's paper scores."""
_INDEX_KNUCKLE, _INDEX_PIP = FINGER_JOINTS[1, :2]
_LITTLE_KNUCKLE = FINGER_JOINTS[4, 0]


class Alignment(StrEnum):
    ABSOLUTE = "absolute"
    ROOT_RELATIVE = "root_relative"
    """Each hand from its wrist, or from its middle knuckle where the truth has no wrist."""
    SCALED = "scaled"
    """As 4CHNet scores: from the root, and scaled to the index finger's true first bone."""
    KNUCKLE_RELATIVE = "knuckle_relative"


def joint_errors(true: Array | None, reported: Array | None, alignment: Alignment) -> Array:
    """Distances (21,) between two hands' joints, or between their pixels."""
    if true is None:
        return np.full(JOINT_COUNT, np.nan)
    if reported is None:
        reported = np.full_like(true, np.nan)
    if alignment is not Alignment.ABSOLUTE:
        from_knuckle = alignment is Alignment.KNUCKLE_RELATIVE or np.isnan(true[WRIST, 0])
        root = MIDDLE_KNUCKLE if from_knuckle else WRIST
        true, reported = true - true[root], reported - reported[root]
    if alignment is Alignment.SCALED:
        true_bone, bone = (
            norm(hand[_INDEX_PIP] - hand[_INDEX_KNUCKLE]) for hand in (true, reported)
        )
        if np.isnan(true_bone):
            return np.full(JOINT_COUNT, np.nan)
        reported = reported * (true_bone / (bone or np.nan))
    errors = norm(reported - true)
    errors[np.isnan(errors) & ~np.isnan(true[:, 0])] = np.inf
    return errors


def wrist_angle_error(true: HandRecord, reported: HandRecord) -> float | None:
    """Radians between the wrists' orientations, or else between axes drawn through both palms."""
    for orientation in (_stated_orientation, _palm_orientation):
        one, other = orientation(true), orientation(reported)
        if one is not None and other is not None:
            return float((one.inv() * other).magnitude())
    return None


def _stated_orientation(hand: HandRecord) -> Rotation | None:
    if hand.orientations is None or not norm(hand.orientations[WRIST]) > 1e-6:
        return None
    return Rotation.from_quat(hand.orientations[WRIST])


def _palm_orientation(hand: HandRecord) -> Rotation | None:
    if hand.joints is None:
        return None
    along = hand.joints[WRIST] - hand.joints[MIDDLE_KNUCKLE]
    normal = cross(along, hand.joints[_LITTLE_KNUCKLE] - hand.joints[_INDEX_KNUCKLE])
    if not norm(normal) > 1e-9:
        return None
    y, z = unit(normal), unit(along)
    return Rotation.from_matrix(np.column_stack([cross(y, z), y, z]))
