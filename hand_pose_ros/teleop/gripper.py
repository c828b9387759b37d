"""A gripper driven by the pinch. Openings run from 0, closed, to 1."""

from collections.abc import Mapping

import numpy as np

from hand_pose_ros.geometry.arrays import Array, norm
from hand_pose_ros.geometry.skeleton import INDEX_TIP, THUMB_TIP
from hand_pose_ros.teleop.operator_hand import Gesture
from hand_pose_ros.teleop.settings import TeleopSettings

MATCH = 0.05
"""How near the pinch must come to the opening to take it over."""
HOLDING = 0.1
"""How much narrower than expected a gripper must be found to count as holding something."""


class Gripper:
    def __init__(self, settings: TeleopSettings) -> None:
        self._settings = settings
        self._closed = np.array(settings.gripper_closed)
        self._stroke = np.array(settings.gripper_open) - self._closed
        self._commanded: float | None = None
        self._opening = 0.0
        self._first_gap: float | None = None
        self._following = False
        self.hindrance: str | None = None

    def engage(self, joints: Mapping[str, float]) -> None:
        """Settle on the opening that the pinch has to match.

        A gripper that holds something is commanded narrower than it measures, and the measured
        width would take its force away. So in any doubt it counts as closed, which drops nothing.
        """
        self._following, self._first_gap = False, None
        if not self._settings.gripper_joint:
            self._opening = self._commanded or 0.0
            return
        position = joints.get(self._settings.gripper_joint, self._closed[0])
        expected = 1.0 if self._commanded is None else self._commanded
        measured = (position - self._closed[0]) / self._stroke[0]
        self._opening = expected if measured > expected - HOLDING else 0.0

    def step(self, gesture: Gesture, dt: float) -> Array | None:
        """The joints' positions, or None to leave the gripper as it is."""
        if not gesture.trusted[[THUMB_TIP, INDEX_TIP]].all():
            self._following, self._first_gap = False, None
            self.hindrance = "the gripper holds: the pinch is not seen well"
            return None
        pinch = norm(gesture.joints[THUMB_TIP] - gesture.joints[INDEX_TIP])
        span = (self._settings.pinch_closed, self._settings.pinch_open)
        gap = float(np.interp(pinch, span, (0.0, 1.0))) - self._opening
        if self._first_gap is None:
            self._first_gap = gap
        # A quick pinch can pass the opening between two frames.
        self._following |= abs(gap) <= MATCH or gap * self._first_gap < 0
        if not self._following:
            advice = "close" if gap > 0 else "open"
            self.hindrance = f"the gripper holds until the pinch matches it: {advice} your fingers"
            return None
        reach = self._settings.gripper_speed * dt
        self._opening += min(max(gap, -reach), reach)
        self._commanded, self.hindrance = self._opening, None
        return self._closed + self._stroke * self._opening
