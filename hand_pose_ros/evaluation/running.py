"""Runs the tracker over a recording."""

import logging
import time
from collections.abc import Generator, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hand_pose_ros.geometry import Hand, Rig
from hand_pose_ros.recordings import Frame
from hand_pose_ros.recordings.poses import HandRecord, PoseFrame
from hand_pose_ros.recordings.recording import Elapsed

if TYPE_CHECKING:
    from hand_pose_ros.tracking import HandTracker

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class TrackedFrame:
    frame: Frame
    hands: list[Hand]
    seconds: float
    """What the tracker took, without reading or decoding."""

    @property
    def poses(self) -> PoseFrame:
        return PoseFrame(
            frame=self.frame.index,
            stamp_ns=self.frame.stamp_ns,
            frame_id=self.frame.frame_id,
            hands=tuple(map(HandRecord.of, self.hands)),
        )


def track(
    tracker: "HandTracker", frames: Iterable[Frame], *, unrelated: bool = False
) -> Generator[TrackedFrame]:
    rig: Rig | None = None
    elapsed, has_warned = Elapsed(), False
    for frame in frames:
        if unrelated or frame.rig is not rig:
            rig = frame.rig
            tracker.reset(rig)
        start = time.perf_counter()
        hands = tracker.update(frame.images, elapsed(frame))
        seconds = time.perf_counter() - start
        if not has_warned and not tracker.health.ok:
            has_warned = True
            log.warning("at frame %d: %s", frame.index, tracker.health.message)
        yield TrackedFrame(frame, hands, seconds)
