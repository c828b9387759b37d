"""How much of the Init Net a stereo hand needs. It costs twice what the refiner does."""

import math
from enum import Enum, IntEnum, auto

_VIEW_LIFETIME = 0.05
"""Seconds for which a view, moved along with the hand, still guides the refiner."""
_MATCH_PERIOD = 0.25
"""Seconds after which both eyes' views are matched again, however sure the refiner is."""


class Look(Enum):
    """The eyes in which the Init Net looks for a hand."""

    NEITHER = auto()
    LEFT = auto()
    ALL = auto()


class Clarity(IntEnum):
    """How well the refiner saw a hand in both eyes."""

    NOT_SEEN = auto()
    SEEN = auto()
    SURE = auto()
    """Of every fingertip."""


class Pace:
    def __init__(self) -> None:
        self.clarity = Clarity.NOT_SEEN
        self._looked_at = self._matched_at = -math.inf

    def next_look(self, stamp: float) -> Look:
        if self.clarity >= Clarity.SEEN and stamp - self._looked_at < _VIEW_LIFETIME:
            return Look.NEITHER
        if self.clarity is Clarity.SURE and stamp - self._matched_at < _MATCH_PERIOD:
            return Look.LEFT
        return Look.ALL

    def record(self, stamp: float, look: Look, clarity: Clarity, *, matched: bool) -> None:
        self.clarity = clarity
        if look is not Look.NEITHER:
            self._looked_at = stamp
        if matched:
            self._matched_at = stamp
