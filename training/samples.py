"""The one kind of sample that the renderer and every data set reader give."""

from dataclasses import dataclass

from hand_pose_ros.geometry import Rig, Side
from hand_pose_ros.geometry.arrays import Array, Image


@dataclass(frozen=True, kw_only=True, eq=False)
class LabelledHand:
    """What is known of one hand. An unknown joint is NaN; an unknown field is None."""

    pixels: Array
    """(21, 2) in the left image."""
    side: Side | None = None
    joints: Array | None = None
    """(21, 3) metres in the rig's frame."""
    visible: Array | None = None
    """(eyes, 21): whether the skin around the joint is seen."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Sample:
    """One moment, seen by one camera or a pair."""

    images: tuple[Image, ...]
    rig: Rig
    hands: tuple[LabelledHand, ...]
    masks: tuple[Image, ...] | None = None
    """One for each image: i + 1 on `hands[i]` without its forearm, else 0."""
