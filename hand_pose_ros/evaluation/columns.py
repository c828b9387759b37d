"""Numbers that grow by a row a frame, and statistics that pass over the unknown ones."""

from array import array

import numpy as np
from numpy.typing import ArrayLike

from hand_pose_ros.geometry.arrays import Array

MILLIMETRES = 1000.0


class Column:
    """Four bytes a number, where a list of arrays would take a hundred more for each row."""

    def __init__(self, *shape: int) -> None:
        self._shape = shape
        self._numbers = array("f")

    def append(self, row: ArrayLike | None) -> None:
        """None is an unknown row, and one number fills a row."""
        self._numbers.frombytes(np.full(self._shape, row, dtype=np.float32).tobytes())

    @property
    def values(self) -> Array:
        return np.array(self._numbers, dtype=float).reshape(-1, *self._shape)


def finite(values: Array) -> Array:
    return values[np.isfinite(values)]


def mean(values: Array, scale: float = 1.0) -> float | None:
    known = finite(values)
    return float(known.mean()) * scale if known.size else None


def percentile(values: Array, rank: float, scale: float = 1.0) -> float | None:
    known = finite(values)
    return float(np.percentile(known, rank)) * scale if known.size else None


def row_means(values: Array) -> Array:
    """The mean of each row's finite numbers, or NaN."""
    known = np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return np.where(known, values, 0).sum(axis=-1) / known.sum(axis=-1)
