"""Judging time by two clocks, so that a fault in either stops the robot."""

from dataclasses import dataclass

CLOCK_SKEW = 0.05
"""Seconds that a stamp may lie ahead of our clock."""
CLOCK_JUMP = 0.1
"""Seconds that the stamps' clock may gain on the steady one at once."""


@dataclass(frozen=True)
class Instant:
    """One moment, in seconds."""

    time: float
    """On the clock that messages are stamped by, which may pause or jump."""
    steady: float
    """On a clock that does neither."""

    def jumped_since(self, before: "Instant") -> bool:
        return not 0 <= self.time - before.time <= self.steady - before.steady + CLOCK_JUMP


def stamp_problem(what: str, stamp: float, now: Instant, *, max_age: float) -> str | None:
    age = now.time - stamp
    if age < -CLOCK_SKEW:
        return f"{what} is stamped in the future (check the clocks and use_sim_time)"
    if not age <= max_age:
        return f"{what} is stale: stamped over {max_age:g} s ago (check the delay and the clocks)"
    return None


class Feed:
    """A stream of stamped data, fresh only while both its stamps and its arrivals are."""

    def __init__(self, what: str, *, timeout: float, max_age: float) -> None:
        self._what, self._timeout, self._max_age = what, timeout, max_age
        self._stamp: float | None = None
        self._arrival = 0.0

    def receive(self, stamp: float, now: Instant) -> float:
        """Returns the time since the previous stamp. A repeated stamp is not an arrival."""
        interval = float("inf") if self._stamp is None else stamp - self._stamp
        if interval != 0:
            self._stamp, self._arrival = stamp, now.steady
        return interval

    def problem(self, now: Instant) -> str | None:
        if self._stamp is None:
            return f"{self._what} has not arrived"
        if not now.steady - self._arrival <= self._timeout:
            return f"{self._what} is stale: nothing new for {self._timeout:g} s"
        return stamp_problem(self._what, self._stamp, now, max_age=self._max_age)
