"""Array types and small vector helpers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Image = NDArray[Any]
"""uint8, shaped (height, width) for grey or (height, width, 3) for BGR."""


def norm(vectors: Array) -> Array:
    """Lengths along the last axis."""
    return np.sqrt(np.vecdot(vectors, vectors))


def unit(vectors: Array) -> Array:
    return vectors / norm(vectors)[..., None]


def cross(a: Array, b: Array) -> Array:
    """The cross product of two 3-vectors, for which `np.cross` is ten times as slow."""
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])


def homogeneous(points: Array) -> Array:
    return np.concatenate([points, np.ones((*points.shape[:-1], 1))], axis=-1)
