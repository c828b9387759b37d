"""Triangle meshes: normals, grids, and the rounded solids that props are made of."""

from functools import cache

import numpy as np

from hand_pose_ros.geometry.arrays import Array
from training.synthetic.articulation import cross_rows

_RINGS, _MERIDIANS = 11, 17


def vertex_normals(vertices: Array, triangles: Array) -> Array:
    """Unit normals, on the side from which the corners run anticlockwise."""
    corners = np.ascontiguousarray(triangles.T)
    a, b, c = np.moveaxis(vertices.T.take(corners, axis=1), 1, 0)
    faces = np.tile(cross_rows(b - a, c - a), 3)
    sums = np.array([np.bincount(corners.ravel(), row, len(vertices)) for row in faces])
    return (sums / np.sqrt((sums * sums).sum(axis=0) + 1e-30)).T


@cache
def grid_triangles(rows: int, columns: int) -> Array:
    """Triangles over vertices in reading order, facing the reader."""
    corners = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    return (corners + np.array([0, columns, 1, 1, columns, columns + 1])).reshape(-1, 3)


SOLID_TRIANGLES = grid_triangles(_RINGS, _MERIDIANS)


@cache
def solid(end_roundness: float, side_roundness: float) -> tuple[Array, Array]:
    """Vertices and normals of a unit superellipsoid: (1, 1) is a ball, (0.2, 1) a can along z."""
    latitude = np.linspace(np.pi / 2, -np.pi / 2, _RINGS)[:, None]
    longitude = np.linspace(0, 2 * np.pi, _MERIDIANS)

    def surface(end: float, side: float) -> Array:
        def power(values: Array, exponent: float) -> Array:
            return np.sign(values) * np.abs(values.round(9)) ** exponent

        ring = power(np.cos(latitude), end)
        x, y = ring * power(np.cos(longitude), side), ring * power(np.sin(longitude), side)
        return np.dstack(np.broadcast_arrays(x, y, power(np.sin(latitude), end))).reshape(-1, 3)

    return surface(end_roundness, side_roundness), surface(2 - end_roundness, 2 - side_roundness)
