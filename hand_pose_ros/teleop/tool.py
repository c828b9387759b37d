"""The tool's measured pose, and whether it can be trusted."""

import math

from hand_pose_ros.teleop.poses import Pose
from hand_pose_ros.teleop.settings import TeleopSettings
from hand_pose_ros.teleop.timing import Feed, Instant

# No arm under these commands moves so far between two poses: TF is wrong, or has two sources.
JUMP_DISTANCE, JUMP_ANGLE = 0.1, 0.5
JUMP_SPEED_FACTOR = 2.0
SETTLING_TIME = 0.3
"""Seconds without a jump before TF is believed again, so that no glitch is held as a target."""


class ToolWatch:
    def __init__(self, settings: TeleopSettings) -> None:
        self._settings = settings
        self._what = f"the tool pose (TF from {settings.base_frame} to {settings.tool_frame})"
        self._feed = Feed(self._what, timeout=settings.tool_timeout, max_age=settings.tool_timeout)
        self._fault: str | None = None
        self._latest: Pose | None = None
        self._settled_at = -math.inf
        self.pose: Pose | None = None
        """The last one that was finite, fresh and steady when it came."""

    def receive(self, pose: Pose, stamp: float | None, now: Instant) -> None:
        if stamp is None:
            # Chasing a goal with a tool that never seems to move would never end.
            self._fault = f"{self._what} is static, so no arm is reporting it"
            return
        if not pose.is_finite():
            self._fault = f"{self._what} is not finite"
            return
        interval = self._feed.receive(stamp, now)
        if interval == 0:
            return
        self._fault = self._feed.problem(now)
        if self._fault:
            return
        if self._jumped(pose, interval):
            self._settled_at = now.steady + SETTLING_TIME
        self._latest = pose
        if now.steady < self._settled_at:
            self._fault = f"{self._what} jumped"
        else:
            self.pose = pose

    def problem(self, now: Instant) -> str | None:
        return self._fault or self._feed.problem(now)

    def _jumped(self, pose: Pose, interval: float) -> bool:
        if self._latest is None:
            return False
        time = JUMP_SPEED_FACTOR * interval
        return interval < 0 or not self._latest.is_near(
            pose,
            distance=JUMP_DISTANCE + self._settings.max_speed * time,
            angle=JUMP_ANGLE + self._settings.max_angular_speed * time,
        )
