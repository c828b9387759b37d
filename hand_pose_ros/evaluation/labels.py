"""Lines up a pose file, or a recording's own truth, with the recording's frames."""

from bisect import bisect_left
from pathlib import Path
from typing import Protocol, Self

import numpy as np

from hand_pose_ros.errors import InputError
from hand_pose_ros.evaluation.columns import percentile
from hand_pose_ros.geometry.arrays import norm
from hand_pose_ros.recordings import Frame, Recording
from hand_pose_ros.recordings.pose_files import read_poses_by_frame
from hand_pose_ros.recordings.poses import PoseFrame, Truth
from hand_pose_ros.stamps import NANOSECONDS

STAMP_TOLERANCE_NS = 2_000_000
_FARTHEST_HAND = 20.0
"""Metres. Hands that are typically farther off are in other units."""


class Labels(Protocol):
    why_none: str
    """Why the last frame that had no poses had none."""

    def __call__(self, frame: Frame) -> PoseFrame | None: ...


class FileLabels:
    """By stamp where both the poses and the recording have their own, else by frame number."""

    def __init__(self, poses: Truth, recording: Recording, *, name: str) -> None:
        _check_metres(poses, name)
        self._by_frame = poses
        stamped = {each.stamp_ns: each for each in poses.values() if each.stamp_ns is not None}
        self._by_stamp = stamped if recording.stamped and len(stamped) == len(poses) else {}
        self._stamps = sorted(self._by_stamp)
        self.why_none = f"{name} has frames {min(poses)} to {max(poses)}"
        if self._stamps:
            self.why_none = (
                f"{name} is stamped from {self._stamps[0] / NANOSECONDS:.3f} to "
                f"{self._stamps[-1] / NANOSECONDS:.3f} s, and no stamp is an image's. "
                "Without stamp_ns, its lines are matched by frame number"
            )

    @classmethod
    def read(cls, path: Path, recording: Recording) -> Self:
        return cls(read_poses_by_frame(path), recording, name=str(path))

    def __call__(self, frame: Frame) -> PoseFrame | None:
        if not self._stamps:
            return self._by_frame.get(frame.index)
        after = bisect_left(self._stamps, frame.stamp_ns)
        near = self._stamps[max(0, after - 1) : after + 1]
        stamp = min(near, key=lambda stamp: abs(stamp - frame.stamp_ns))
        return self._by_stamp[stamp] if abs(stamp - frame.stamp_ns) <= STAMP_TOLERANCE_NS else None


def _check_metres(poses: Truth, name: str) -> None:
    hands = [hand for each in poses.values() for hand in each.hands if hand.joints is not None]
    sample = np.array([hand.joints for hand in hands[:: max(1, len(hands) // 100)]])
    distance = percentile(norm(sample), 50) if hands else None
    if distance and distance > _FARTHEST_HAND:
        raise InputError(
            f"{name}: joints must be in metres, but its hands are {distance:.0f} from the camera"
        )
