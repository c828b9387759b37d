"""Matches left and right images by their stamps."""

from collections import deque
from dataclasses import dataclass
from statistics import median

from hand_pose_ros.stamps import NANOSECONDS

QUEUE_LENGTH = 30
"""How many images one eye may run ahead of the other."""

# Just over a half, so that jitter does not part cameras that are half a period apart.
_REACH_IN_PERIODS = 0.53


@dataclass(frozen=True, slots=True)
class _Waiting[T]:
    stamp_ns: int
    period_ns: float | None
    item: T


class Pairer[T]:
    """Pairs each image with the other eye's nearest, as soon as both have come.

    An image is passed over when its camera's rate says that the next will be nearer. That rests
    on stamps alone, so the pairs do not depend on how the two eyes' arrivals interleave. Nothing
    is compared with a clock or a latest stamp, so time may jump either way.
    """

    def __init__(self, *, slop: float) -> None:
        """`slop` is the most seconds by which a pair's stamps may differ."""
        self.slop = slop
        self.unpaired = 0
        """How many images were given up."""
        self._queues: tuple[deque[_Waiting[T]], ...] = (deque(), deque())
        self._intervals: tuple[deque[int], ...] = (deque(maxlen=5), deque(maxlen=5))
        self._last_stamps: list[int | None] = [None, None]

    def add(self, eye: int, stamp_ns: int, item: T) -> tuple[T, T] | None:
        """Take the left (0) or right (1) eye's next image; gives the (left, right) it completes."""
        self._follow_clock(eye, stamp_ns)
        new = _Waiting(stamp_ns, self.period_ns(eye), item)
        own, others = self._queues[eye], self._queues[1 - eye]
        position = next((i for i, other in enumerate(others) if self._match(new, other)), None)
        if position is None:
            own.append(new)
            self._give_up(own, len(own) - QUEUE_LENGTH)
            return None
        self._give_up(own, len(own))
        self._give_up(others, position)
        partner = others.popleft().item
        return (partner, item) if eye else (item, partner)

    def forget(self, eye: int) -> None:
        """Give up the images that this eye has waiting."""
        self._give_up(self._queues[eye], len(self._queues[eye]))

    def period_ns(self, eye: int) -> float | None:
        """The usual time between this eye's images, which a lost one does not change."""
        return median(self._intervals[eye]) if self._intervals[eye] else None

    def nearest_skew_ns(self) -> int | None:
        """The right stamp less the left one, for the nearest two of the images that wait."""
        lefts, rights = self._queues
        skews = (right.stamp_ns - left.stamp_ns for left in lefts for right in rights)
        return min(skews, key=abs, default=None)

    def _match(self, one: _Waiting[T], other: _Waiting[T]) -> bool:
        earlier = one if one.stamp_ns < other.stamp_ns else other
        skew = abs(one.stamp_ns - other.stamp_ns)
        if earlier.period_ns and skew > _REACH_IN_PERIODS * earlier.period_ns:
            return False
        return skew <= round(self.slop * NANOSECONDS)

    def _follow_clock(self, eye: int, stamp_ns: int) -> None:
        last, self._last_stamps[eye] = self._last_stamps[eye], stamp_ns
        if last is None:
            return
        if stamp_ns > last:
            self._intervals[eye].append(stamp_ns - last)
        elif self._queues[eye] and self._queues[eye][0].stamp_ns < stamp_ns + NANOSECONDS:
            # These stamps are about to come round again, on other images.
            self.forget(eye)

    def _give_up(self, queue: deque[_Waiting[T]], count: int) -> None:
        for _ in range(count):
            queue.popleft()
            self.unpaired += 1
