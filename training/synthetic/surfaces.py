"""Turns the things in a scene into lit triangles."""

from dataclasses import dataclass

import numpy as np

from hand_pose_ros.geometry import Side
from hand_pose_ros.geometry.arrays import Array, homogeneous, norm, unit
from hand_pose_ros.geometry.rig import Eye
from training.synthetic.lighting import Lighting
from training.synthetic.meshes import SOLID_TRIANGLES, grid_triangles, solid, vertex_normals
from training.synthetic.scene import Backdrop, PosedHand, Prop
from training.synthetic.template import load_template
from training.synthetic.textures import skin_chart

FARTHEST = 12.0
_BACKDROP_CELL = 28
"""Pixels between the backdrop's vertices."""


@dataclass(frozen=True, eq=False)
class Surface:
    points: Array
    triangles: Array
    attributes: Array
    """float32 rows for the vertex shader: position, normal, light (5), chart (4) and tint."""


def _surface(
    points: Array, triangles: Array, normals: Array, light: Array, chart: Array, tint: Array
) -> Surface:
    columns = [points, normals, light, chart, np.broadcast_to(tint, points.shape)]
    return Surface(points, triangles, np.concatenate(columns, axis=1, dtype=np.float32))


def skin_surface(hand: PosedHand, lighting: Lighting, spheres: Array) -> Surface:
    look, chart, triangles = hand.look, skin_chart(), load_template().triangles
    if hand.side is Side.LEFT:
        triangles = triangles[:, ::-1]
    points = hand.place(hand.articulation.skin(hand.forearm))
    normals = vertex_normals(points, triangles)
    up, up_the_arm = chart[:, 2:3], chart[:, 3:]
    folds = 0.007 + 0.003 * np.sin(140 * up_the_arm + 4 * up)
    points += normals * np.where(up_the_arm > look.cuff, folds, look.padding)
    palmness = np.clip(0.4 - 1.5 * up, 0, 1) * np.clip(0.5 - up_the_arm / 0.03, 0, 1)
    tint = look.back + palmness * (look.palm - look.back)
    return _surface(points, triangles, normals, lighting.at(points, normals, spheres), chart, tint)


def props_surface(props: tuple[Prop, ...], lighting: Lighting, spheres: Array) -> Surface:
    parts = []
    for prop in props:
        corners, normals = solid(*prop.roundness)
        corners = corners * prop.half_size
        place = 2 * (corners[:, :2] + corners[:, 2:] * (0.6, 0.8)) + prop.colour[:2] * 99
        parts.append(
            (
                corners @ prop.rotation.T + prop.position,
                unit(normals / prop.half_size) @ prop.rotation.T,
                np.column_stack([place, np.full((len(place), 2), prop.pattern)]),
                np.broadcast_to(prop.colour, corners.shape),
            )
        )
    points, normals, chart, tint = map(np.concatenate, zip(*parts, strict=True))
    triangles = np.concatenate([SOLID_TRIANGLES + n * len(corners) for n in range(len(props))])
    return _surface(points, triangles, normals, lighting.at(points, normals, spheres), chart, tint)


def backdrop_surface(backdrop: Backdrop, lighting: Lighting, eye: Eye) -> tuple[Surface, Array]:
    """The part of the walls that fills this eye's image, and its vertices' pixels."""
    width, height = eye.camera.width, eye.camera.height
    us, vs = (np.linspace(-4, size + 3, size // _BACKDROP_CELL + 2) for size in (width, height))
    pixels = np.dstack(np.meshgrid(us, vs)).reshape(-1, 2)
    rays = eye.rays(pixels)
    nearness = (rays @ backdrop.planes.T / (1 - backdrop.planes @ eye.origin)).max(axis=1)
    points = eye.origin + rays / np.maximum(nearness, 1 / FARTHEST)[:, None]

    bearings = points[:, :2] / (norm(points) + points[:, 2])[:, None]
    place = homogeneous(bearings) @ backdrop.picture_from_bearing.T
    chart = np.column_stack([place, np.full((len(place), 2), backdrop.contrast)])
    falloff = 0.8 / norm(points - lighting.lamp_position)[:, None] ** 2
    light = np.hstack([lighting.backdrop + lighting.lamp * falloff, falloff * (0, lighting.dots)])
    triangles = grid_triangles(len(vs), len(us))
    return _surface(points, triangles, -rays, light, chart, backdrop.plain_colour), pixels
