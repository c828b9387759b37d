"""A tracked hand, as every interface reports it."""

from dataclasses import dataclass
from enum import StrEnum

from hand_pose_ros.geometry.arrays import Array


class Side(StrEnum):
    """The person's own left or right."""

    LEFT = "left"
    RIGHT = "right"


class DepthSource(StrEnum):
    STEREO = "stereo"
    HAND_SIZE = "hand_size"
    ASSUMED_LENS = "assumed_lens"


@dataclass(frozen=True, kw_only=True, eq=False)
class Hand:
    """One hand in one frame, in metres in the left camera's optical frame."""

    id: int
    side: Side
    score: float
    depth_source: DepthSource
    joints: Array
    """(21, 3) positions."""
    orientations: Array
    """(21, 4) quaternions x, y, z, w: +z along the bone towards the wrist, +y out of the back."""
    sigma: Array
    """(21,) expected position errors; infinite for a joint that was not estimated."""
    pixels: Array
    """(21, 2) in the left image."""
    angles: Array
    """(20,) radians, thumb first: spread, then three bends."""
    measured_joints: Array | None = None
    """(21, 3) positions that both eyes gave before the skeleton was fitted."""
    eye_disagreement: float | None = None
    """How far the two eyes' joints lie off each other's epipolar lines, in pixels."""
    refined: bool = False
    """Whether Bi-Pose-REN's estimate was used."""
