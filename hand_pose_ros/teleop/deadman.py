"""The deadman's heartbeat."""

from hand_pose_ros.teleop.timing import Instant

PRESS_LIFETIME = 0.25
"""Seconds that a press waits for the rest to be ready. A hand that turns up later is not asked."""


class Deadman:
    """Tells a new press, which may engage once, from a button that is merely still down.

    Only a heard release arms it. Silence does not, or a dropped link would count as a new press,
    and neither does starting, or a restarted node would carry on under a held button.
    """

    def __init__(self, *, timeout: float) -> None:
        self._timeout = timeout
        self._arrival: float | None = None
        self._pressed_at: float | None = None
        self.down = False
        """What the last heartbeat said."""

    def receive(self, down: bool, now: Instant) -> None:
        if down and not self.down and self._arrival is not None:
            self._pressed_at = now.steady
        self.down, self._arrival = down, now.steady

    def is_new_press(self, now: Instant) -> bool:
        return self._pressed_at is not None and now.steady - self._pressed_at <= PRESS_LIFETIME

    def use_press(self) -> None:
        self._pressed_at = None

    def problem(self, now: Instant) -> str | None:
        if self._arrival is None:
            return "no deadman has been heard"
        if not self.down:
            return "the deadman is released"
        if not now.steady - self._arrival <= self._timeout:
            return "the deadman's heartbeat ended"
        return None
