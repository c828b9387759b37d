"""Everything that is measured of one run, gathered frame by frame."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from hand_pose_ros.evaluation.accuracy import Accuracy
from hand_pose_ros.evaluation.columns import Column, mean, percentile
from hand_pose_ros.evaluation.matching import with_pixels
from hand_pose_ros.evaluation.steadiness import Steadiness
from hand_pose_ros.evaluation.worst_frames import WorstFrames
from hand_pose_ros.recordings import Frame
from hand_pose_ros.recordings.poses import HandRecord, PoseFrame
from hand_pose_ros.recordings.recording import Elapsed


class Run:
    """One tracker on one recording."""

    def __init__(self, name: str, *, unrelated: bool = False, pictures: int = 0) -> None:
        """`pictures` is how many of the worst frames to keep."""
        self.name = name
        self.unrelated = unrelated
        self.accuracy, self.steadiness = Accuracy(), Steadiness()
        self._worst_errors = WorstFrames(pictures, spaced=not unrelated)
        self._worst_jumps = WorstFrames(0 if unrelated else pictures, spaced=True)
        self._seconds = Column()
        self._elapsed = Elapsed()

    def add(
        self,
        frame: Frame,
        hands: Sequence[HandRecord],
        truth: PoseFrame | None = None,
        *,
        seconds: float | None = None,
    ) -> None:
        time = self._elapsed(frame)
        hands = [with_pixels(hand, frame.rig) for hand in hands]
        self._seconds.append(seconds)
        jump = self.steadiness.add(hands, time=time)
        if truth is not None:
            truth = replace(truth, hands=tuple(with_pixels(h, frame.rig) for h in truth.hands))
            error = self.accuracy.add(truth, hands, time=time, camera=frame.rig.eyes[0].camera)
            self._worst_errors.offer(error, frame, hands, truth.hands)
        elif not self.accuracy.frames:
            self._worst_jumps.offer(jump, frame, hands, ())

    @property
    def worst_frames(self) -> WorstFrames:
        """By error, or without truth by how far the fingertips jumped."""
        return self._worst_errors if self.accuracy.frames else self._worst_jumps

    def summary(self) -> dict[str, Any]:
        """Every metric by name; None for one that this run and its truth do not give."""
        steadiness = self.steadiness.summary(unrelated=self.unrelated)
        summary = self.accuracy.summary() | steadiness
        if self.accuracy.frames and not self.unrelated:
            summary["id_switches"] = self.accuracy.id_switches
        if not self.accuracy.frames:
            summary |= dict.fromkeys(("labelled_frames", "true_hands", "hands_missed"))
        seconds = self._seconds.values
        return summary | {
            "time_ms": mean(seconds, 1000),
            "time_p99_ms": percentile(seconds, 99, 1000),
        }
