"""Hands as a pose file, a data set or another tracker gives them: any part may be unknown."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from hand_pose_ros.geometry import DepthSource, Hand, Side
from hand_pose_ros.geometry.arrays import Array


@dataclass(frozen=True, kw_only=True, eq=False)
class HandRecord:
    """The fields of `Hand`. An unknown field is None, and an unknown joint's row is NaN."""

    id: int | None = None
    side: Side | None = None
    score: float | None = None
    depth_source: DepthSource | None = None
    joints: Array | None = None
    orientations: Array | None = None
    sigma: Array | None = None
    pixels: Array | None = None
    angles: Array | None = None
    measured_joints: Array | None = None
    eye_disagreement: float | None = None
    refined: bool | None = None

    @classmethod
    def of(cls, hand: Hand) -> Self:
        return cls(**{name: getattr(hand, name) for name in cls.__dataclass_fields__})


@dataclass(frozen=True, kw_only=True, eq=False)
class PoseFrame:
    """The hands in one frame: one line of a pose file."""

    frame: int
    hands: tuple[HandRecord, ...]
    stamp_ns: int | None = None
    frame_id: str | None = None
    exhaustive: bool = True
    """False for truth that follows some hands and says nothing of others."""


type Truth = Mapping[int, PoseFrame]
"""Labels by frame number. A frame that is left out has no labels; one with no hands shows none."""
