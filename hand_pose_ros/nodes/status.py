"""How a tracker is doing, in numbers and in words. It knows nothing of ROS."""

from collections import deque
from dataclasses import dataclass
from enum import IntEnum
from statistics import median

from hand_pose_ros.tracking.health import Health

WINDOW = 2.0
"""Seconds that the figures cover, and that a tracker may be silent before it says why."""
_MAX_RESULTS = 256


class Level(IntEnum):
    """As in diagnostic_msgs/DiagnosticStatus."""

    OK = 0
    WARN = 1
    ERROR = 2


@dataclass(frozen=True, kw_only=True)
class Result:
    """One published frame, in seconds."""

    time: float
    tracking: float
    """What the tracker itself took."""
    latency: float
    """From the frame's last message to its result."""
    age: float
    """From the image's stamp to its result."""
    skew: float
    hands: int
    health: Health


@dataclass(frozen=True)
class Fault:
    time: float
    level: Level
    message: str


class Status:
    """The worker records; the node's timer reads."""

    def __init__(self, now: float) -> None:
        self.last_arrival = now
        """When the feed last gave a frame."""
        self._results: deque[Result] = deque(maxlen=_MAX_RESULTS)
        self._fault: Fault | None = None
        self.published = self._refused = 0

    def record(self, result: Result) -> None:
        self._results.append(result)
        self.published += 1

    def refuse(self, fault: Fault) -> None:
        self._fault = fault
        self._refused += 1

    def is_silent(self, now: float) -> bool:
        return now - self.last_arrival >= WINDOW

    def trouble(self, now: float) -> tuple[Level, str] | None:
        """What is wrong with the frames that come, if anything."""
        if self._fault and now - self._fault.time < WINDOW:
            return self._fault.level, self._fault.message
        if (recent := self._recent(now)) and not recent[-1].health.ok:
            return Level.ERROR, f"no stereo depth: {recent[-1].health.message}"
        return None

    def figures(self, now: float) -> dict[str, str]:
        recent = self._recent(now)
        span = now - recent[0].time if recent else 0
        figures = {
            "rate_hz": f"{(len(recent) - 1) / span if span else 0:.1f}",
            "published_frames": str(self.published),
            "unusable_frames": str(self._refused),
        }
        if not recent:
            return figures
        health = recent[-1].health
        figures |= {
            "hands": str(recent[-1].hands),
            "tracking_ms": f"{median(each.tracking for each in recent) * 1e3:.2f}",
            "latency_ms": f"{median(each.latency for each in recent) * 1e3:.1f}",
            "image_age_ms": f"{median(each.age for each in recent) * 1e3:.1f}",
            "left_right_skew_ms": f"{max(abs(each.skew) for each in recent) * 1e3:.1f}",
            "calibration": health.message,
        }
        if health.row_error_px is not None:
            figures["row_error_px"] = f"{health.row_error_px:.1f}"
        if health.hand_length is not None:
            figures["hand_length_m"] = f"{health.hand_length:.3f}"
        return figures

    def _recent(self, now: float) -> list[Result]:
        return [result for result in self._results.copy() if now - result.time < WINDOW]
