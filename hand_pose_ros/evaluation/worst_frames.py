"""The few frames of a run that are worth looking at."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hand_pose_ros.recordings import Frame
from hand_pose_ros.recordings.poses import HandRecord

_NEIGHBOURS = 10
"""Frames this close together show the same mistake."""


@dataclass(frozen=True, eq=False)
class BadFrame:
    badness: float
    frame: Frame
    hands: Sequence[HandRecord]
    truth: Sequence[HandRecord]


class WorstFrames:
    """Iterates worst first. Missed and invented hands (infinitely bad) take half the places."""

    def __init__(self, count: int, *, spaced: bool) -> None:
        self._count = count
        self._gap = _NEIGHBOURS if spaced else 0
        self._lost: list[BadFrame] = []
        self._off: list[BadFrame] = []

    def offer(
        self, badness: float, frame: Frame, hands: Sequence[HandRecord], truth: Sequence[HandRecord]
    ) -> None:
        kept = self._lost if badness == float("inf") else self._off
        rivals = [bad for bad in kept if frame.index - bad.frame.index <= self._gap]
        if badness > max((bad.badness for bad in rivals), default=0.0):
            others = [bad for bad in kept if bad not in rivals]
            ranked = sorted([*others, BadFrame(badness, frame, hands, truth)], key=_worst_first)
            kept[:] = ranked[: self._count]

    def __iter__(self) -> Iterator[BadFrame]:
        lost = self._lost[: max(self._count // 2, self._count - len(self._off))]
        return iter([*lost, *self._off][: self._count])


def _worst_first(bad: BadFrame) -> float:
    return -bad.badness
