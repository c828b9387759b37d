"""A tree of TF frames, filled from live topics or from a bag."""

import math
from bisect import bisect_left, insort
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, Self

import numpy as np
from scipy.spatial.transform import Rotation

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.stamps import NANOSECONDS, stamp_to_ns

_time = itemgetter(0)


class TransformError(InputError):
    """Two frames are not joined at the time asked for."""


@dataclass(frozen=True, eq=False)
class Transform:
    """The pose of a source frame in a target frame: `target_from_source`."""

    rotation: Array = field(default_factory=lambda: np.eye(3))
    translation: Array = field(default_factory=lambda: np.zeros(3))
    stamp_ns: int | None = None
    """The time of its oldest moving link; None where every link is static."""

    def __matmul__(self, other: Self) -> Self:
        stamps = [each.stamp_ns for each in (self, other) if each.stamp_ns is not None]
        translation = self.apply(other.translation)
        return type(self)(self.rotation @ other.rotation, translation, min(stamps, default=None))

    def inverse(self) -> Self:
        return type(self)(self.rotation.T, -self.translation @ self.rotation, self.stamp_ns)

    def apply(self, points: Array) -> Array:
        return points @ self.rotation.T + self.translation


@dataclass
class _Link:
    parent: str
    static: bool
    samples: list[tuple[int, tuple[float, ...]]] = field(default_factory=list)
    """Stamps in order, each with x, y, z and a quaternion."""


class TransformTree:
    """Static and stamped transforms. It interpolates and never extrapolates.

    With `history` (seconds) it serves live topics: it forgets what is older, and starts a link
    anew when its time jumps back by more. Without, it keeps everything, in any order.
    """

    def __init__(self, *, history: float | None = None) -> None:
        self._history_ns = None if history is None else round(history * NANOSECONDS)
        self._links: dict[str, _Link] = {}

    @property
    def frames(self) -> set[str]:
        return {*self._links, *(link.parent for link in self._links.values())}

    def clear_moving(self) -> None:
        """Forget all but the static transforms, as after a jump in time."""
        self._links = {child: link for child, link in self._links.items() if link.static}

    def add_message(self, message: Any, *, static: bool = False) -> None:
        """Take a TFMessage of rclpy or rosbags."""
        for each in message.transforms:
            move, turn = each.transform.translation, each.transform.rotation
            self.add(
                each.header.frame_id,
                each.child_frame_id,
                (move.x, move.y, move.z),
                (turn.x, turn.y, turn.z, turn.w),
                stamp_ns=None if static else stamp_to_ns(each.header.stamp),
            )

    def add(
        self, parent: str, child: str, translation: Any, quaternion: Any, *, stamp_ns: int | None
    ) -> None:
        """Place `child` in `parent`, for all time if there is no stamp. Non-poses are skipped."""
        pose = (*translation, *quaternion)
        if not all(map(math.isfinite, pose)) or abs(math.hypot(*quaternion) - 1) > 0.1:
            return
        parent, child = parent.lstrip("/"), child.lstrip("/")
        link = self._links.get(child)
        if stamp_ns is None or link is None or link.static or link.parent != parent:
            self._links[child] = _Link(parent, stamp_ns is None, [(stamp_ns or 0, pose)])
            return
        samples = link.samples
        if self._history_ns is not None:
            if stamp_ns < samples[-1][0] - self._history_ns:
                samples.clear()
            del samples[: bisect_left(samples, stamp_ns - self._history_ns, key=_time)]
        insort(samples, (stamp_ns, pose), key=_time)

    def lookup(
        self, target: str, source: str, stamp_ns: int | None = None, *, max_gap: float = math.inf
    ) -> Transform:
        """`target_from_source` at a time, or with each link at its latest.

        Samples more than `max_gap` seconds apart are not interpolated between.
        """
        up, down = self._ancestry(source.lstrip("/")), self._ancestry(target.lstrip("/"))
        common = next((frame for frame in up if frame in down), None)
        if common is None:
            known = ", ".join(sorted(self.frames)) or "none"
            raise TransformError(f"TF does not join '{source}' to '{target}'; its frames: {known}")

        def common_from(chain: list[str]) -> Transform:
            result = Transform()
            for child in chain[: chain.index(common)]:
                result = self._parent_from(child, stamp_ns, max_gap) @ result
            return result

        return common_from(down).inverse() @ common_from(up)

    def _ancestry(self, frame: str) -> list[str]:
        chain = [frame]
        while (link := self._links.get(chain[-1])) and link.parent not in chain:
            chain.append(link.parent)
        return chain

    def _parent_from(self, child: str, stamp_ns: int | None, max_gap: float) -> Transform:
        link = self._links[child]
        samples = link.samples
        if link.static or stamp_ns is None:
            return _transform(samples[-1][1], None if link.static else samples[-1][0])
        first, last = samples[0][0], samples[-1][0]
        if not first <= stamp_ns <= last:
            raise TransformError(
                f"TF has '{child}' from {first / NANOSECONDS:.3f} to {last / NANOSECONDS:.3f} s, "
                f"not at {stamp_ns / NANOSECONDS:.3f} s"
            )
        index = bisect_left(samples, stamp_ns, key=_time)
        if samples[index][0] == stamp_ns:
            return _transform(samples[index][1], stamp_ns)
        (start, before), (end, after) = samples[index - 1 : index + 1]
        if end - start > max_gap * NANOSECONDS:
            raise TransformError(
                f"TF has a gap of {(end - start) / NANOSECONDS:.3f} s in '{child}' "
                f"at {stamp_ns / NANOSECONDS:.3f} s"
            )
        share = (stamp_ns - start) / (end - start)
        turn = Rotation.from_quat(before[3:])
        turn *= (turn.inv() * Rotation.from_quat(after[3:])) ** share
        translation = (1 - share) * np.array(before[:3]) + share * np.array(after[:3])
        return Transform(turn.as_matrix(), translation, stamp_ns)


def _transform(pose: tuple[float, ...], stamp_ns: int | None) -> Transform:
    return Transform(Rotation.from_quat(pose[3:]).as_matrix(), np.array(pose[:3]), stamp_ns)
