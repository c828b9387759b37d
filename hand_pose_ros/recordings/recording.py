"""What every source of images has in common."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from hand_pose_ros.geometry import Rig
from hand_pose_ros.geometry.arrays import Image
from hand_pose_ros.recordings.poses import Truth
from hand_pose_ros.stamps import NANOSECONDS

DEFAULT_RATE = 30.0
DEFAULT_FRAME_ID = "camera_optical"


@dataclass(frozen=True, kw_only=True, eq=False)
class Frame:
    """One moment, seen by one camera or a pair."""

    index: int
    stamp_ns: int
    images: tuple[Any, ...]
    """An `Image` for each eye; the right one is None while that camera has dropped out."""
    rig: Rig
    """The same object from frame to frame, until the images' size or calibration changes."""
    frame_id: str = DEFAULT_FRAME_ID

    @property
    def left(self) -> Image:
        return self.images[0]

    @property
    def stamp(self) -> float:
        return self.stamp_ns / NANOSECONDS


class Elapsed:
    """Gives each frame's seconds since the first.

    Seconds since 1970 keep only seven decimals in a float, and the networks magnify the rest: the
    same images would give poses 0.2 mm apart from a bag and from a folder.
    """

    def __init__(self) -> None:
        self._start_ns: int | None = None

    def __call__(self, frame: Frame) -> float:
        if self._start_ns is None:
            self._start_ns = frame.stamp_ns
        return (frame.stamp_ns - self._start_ns) / NANOSECONDS


class Recording(ABC):
    """Frames in order, read one at a time. Each iteration starts again from the first."""

    rate: float = DEFAULT_RATE
    frame_count: int | None = None
    """Exact for images; for a video or a bag, what its index says."""
    unrelated: bool = False
    """Whether the frames are separate photos, with nothing to track from one to the next."""
    endless: bool = False
    """Whether the frames go on until the caller stops."""
    stamped: bool = False
    """Whether the stamps are the camera's own, and not counted from the first frame."""
    sources: tuple[Path, ...] = ()
    """The files and folders that are read, and so must not be written."""

    @abstractmethod
    def __iter__(self) -> Generator[Frame]:
        """Yields at least one frame, or raises `InputError`."""

    @cached_property
    def rig(self) -> Rig:
        """The first frame's rig."""
        with closing(iter(self)) as frames:
            return next(frames).rig

    def truth(self) -> Truth | None:
        """The labels that come with the recording."""
        return None

    def close(self) -> None:  # noqa: B027 - most recordings hold nothing open between iterations
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def nominal_stamp_ns(index: int, rate: float = DEFAULT_RATE) -> int:
    """The stamp of a frame that has none of its own."""
    return round(index * NANOSECONDS / rate)
