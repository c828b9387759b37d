"""What a run shows of itself, without truth."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from hand_pose_ros.evaluation.columns import MILLIMETRES, Column, finite, mean, row_means
from hand_pose_ros.evaluation.hand_errors import WRIST_AND_TIPS
from hand_pose_ros.evaluation.matching import match_hands
from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.geometry.skeleton import BONES, bone_lengths
from hand_pose_ros.recordings.poses import HandRecord

STILL_FRAMES = 20
_BRIEF_LOSS = 0.25
"""Seconds. A hand that comes back to its place sooner should keep its id."""


class Steadiness:
    """Follows each hand by its id; the hands of a tracker without ids, by their side."""

    def __init__(self) -> None:
        self.times, self.jitters, self.hand_counts = Column(), Column(), Column()
        self._recent: deque[dict[object, Array]] = deque(maxlen=STILL_FRAMES)
        self._bones: dict[object, Column] = defaultdict(lambda: Column(len(BONES)))
        self._unfitted_bones: dict[object, Column] = defaultdict(lambda: Column(len(BONES)))
        self._disagreements, self._refined = Column(), Column()
        self._last_seen: tuple[float, Sequence[HandRecord]] = (0.0, ())
        self._id_switches: int | None = None

    def add(self, hands: Sequence[HandRecord], *, time: float) -> float:
        """Take in a frame. How far its wrists and tips jumped off their path, in millimetres."""
        tips: dict[object, Array] = {}
        for hand in hands:
            key = hand.id if hand.id is not None else hand.side if len(hands) > 1 else None
            self._disagreements.append(hand.eye_disagreement)
            self._refined.append(hand.refined)
            if hand.joints is not None:
                tips[key] = hand.joints[WRIST_AND_TIPS]
                self._bones[key].append(bone_lengths(hand.joints))
            if hand.measured_joints is not None:
                self._unfitted_bones[key].append(bone_lengths(hand.measured_joints))
        self._recent.append(tips)
        self._follow_ids(hands, time)
        # White noise has a sixth of its second difference's variance; smooth motion adds little.
        jitter = _rms(
            np.diff(path, 2, axis=0) / 6**0.5 for path in self._paths(3) if len(path) == 3
        )
        self.times.append(time)
        self.hand_counts.append(len(hands))
        self.jitters.append(jitter)
        return jitter or 0.0

    def _paths(self, frames: int) -> list[Array]:
        """Each hand's wrist and tips (n, 6, 3) in those of the last frames that have the hand."""
        recent = list(self._recent)[-frames:]
        keys = {key for tips in recent for key in tips}
        return [np.array([tips[key] for tips in recent if key in tips]) for key in keys]

    def _follow_ids(self, hands: Sequence[HandRecord], time: float) -> None:
        hands = [hand for hand in hands if hand.id is not None]
        if not hands:
            return
        then, before = self._last_seen
        matches = match_hands(before, hands) if abs(time - then) <= _BRIEF_LOSS else {}
        switches = sum(before[old].id != hands[new].id for old, new in matches.items())
        self._id_switches = (self._id_switches or 0) + switches
        self._last_seen = time, hands

    def summary(self, *, unrelated: bool) -> dict[str, Any]:
        still = (path - path.mean(axis=0) for path in self._paths(STILL_FRAMES) if len(path) > 1)
        variance = mean(self.jitters.values**2)
        over_time = {
            "jitter_mm": None if variance is None else variance**0.5,
            "still_jitter_mm": _rms(still),
            "bone_spread_mm": _spread(self._bones.values()),
            "unfitted_bone_spread_mm": _spread(self._unfitted_bones.values()),
            "id_switches": self._id_switches,
        }
        return {
            "frames": len(self.times.values),
            "tracked_share": mean(self.hand_counts.values > 0),
            "eye_disagreement_px": mean(self._disagreements.values),
            "refined_share": mean(self._refined.values),
            **(dict.fromkeys(over_time) if unrelated else over_time),
        }


def _rms(offsets: Iterable[Array]) -> float | None:
    squares = [(offset**2).sum(axis=-1).ravel() for offset in offsets]
    variance = mean(np.concatenate(squares)) if squares else None
    return None if variance is None else variance**0.5 * MILLIMETRES


def _spread(hands: Iterable[Column]) -> float | None:
    """The mean of each bone's standard deviation, each hand weighted by its frames."""
    spreads = []
    for lengths in (hand.values.T for hand in hands):
        deviations = np.sqrt(row_means((lengths - row_means(lengths)[:, None]) ** 2))
        if (frames := lengths.shape[1]) > 1 and finite(deviations).size:
            spreads.append((finite(deviations).mean(), frames))
    if not spreads:
        return None
    values, weights = zip(*spreads, strict=True)
    return float(np.average(values, weights=weights)) * MILLIMETRES
