"""The right arm of anny's CC0 body, with its shape basis and our joints.

It is read from anny's asset files, because anny's own hand model has no forearm and needs torch.
"""

import json
from dataclasses import asdict, dataclass
from functools import cache
from importlib.metadata import distribution
from itertools import product
from pathlib import Path

import numpy as np

from hand_pose_ros.geometry.arrays import Array, norm, unit
from hand_pose_ros.geometry.skeleton import FINGER_JOINTS, MIDDLE_KNUCKLE, TIPS, WRIST
from hand_pose_ros.networks.files import cache_folder, replacing

CACHE_FILE = cache_folder() / "synthetic" / "arm-2.npz"

PALM_BONE, FOREARM_BONE = 15, 16
"""Bones 0 to 14 are the fingers', thumb first, from base to tip."""

_AGES, _SEXES = ("young", "old"), ("female", "male")
BUILDS = [
    f"macrodetails/{origin}-{sex}-{age}"
    for origin, sex, age in product(("african", "asian", "caucasian"), _SEXES, _AGES)
]
"""Shapes that blend to a whole person. The other shapes are changes to one."""
_CHANGES = [
    *(
        f"macrodetails/universal-{sex}-young-averagemuscle-{weight}weight"
        for sex, weight in product(_SEXES, ("min", "max"))
    ),
    *(
        f"{part}-{way}"
        for part, way in product(
            ("hands/r-hand-fingers-distance", "hands/measure-wrist-circ", "arms/r-lowerarm-fat"),
            ("decr", "incr"),
        )
    ),
]

# anny's knuckles sit at the webs of the fingers, and its thumb starts half way along the first
# metacarpal. These moves put them at the centres of rotation, where bones have adult proportions.
_KNUCKLE_SETBACK = 0.011
_THUMB_MOVES = [(0.004, 0.004, 0.011), (-0.002, -0.001, -0.004)]
_THUMBNAIL_FACES = (-0.83, 0.53, 0.15)


@dataclass(frozen=True, kw_only=True, eq=False)
class Template:
    """A relaxed right hand in metres, in its wrist's axes."""

    vertices: Array
    triangles: Array
    joints: Array
    """(21, 3); a fingertip is at the very end of its finger."""
    axes: Array
    """(15, 3, 3) for the finger bones: +z towards the wrist, +y out of the back."""
    elbow: Array
    weights: Array
    """(vertices, 17)."""
    shapes: Array
    """(shapes, vertices + 21, 3) displacements: `BUILDS`, then the changes."""


@cache
def load_template() -> Template:
    """The template, from the cache if it is there: anny is needed only the first time."""
    if not CACHE_FILE.exists():
        arrays = asdict(_extract(Path(str(distribution("anny").locate_file("anny/data/mpfb2")))))
        with replacing(CACHE_FILE) as scratch:
            np.savez_compressed(scratch, **arrays)
    return Template(**np.load(CACHE_FILE))


def _extract(assets: Path) -> Template:
    body, groups = _read_obj(assets / "3dobjs/base.obj")
    weights = _read_weights(assets / "rigs/standard/weights.default.json", len(body))
    quads = groups["body"][(weights.sum(axis=1)[groups["body"]] > 0.6).all(axis=1)]
    kept, quads = np.unique(quads, return_inverse=True)
    names = ["hand", *(f"finger-{f + 1}-{j + 1}" for f, j in np.ndindex(5, 4)), "elbow"]
    markers = [np.unique(groups[f"joint-r-{name}"]) for name in names]

    def arm(points: Array) -> Array:
        """The arm's vertices, joints and elbow, in metres from the wrist."""
        joints = np.array([points[marker].mean(axis=0) for marker in markers])
        return (np.concatenate([points[kept], joints]) - joints[WRIST]) / 10

    count = len(kept)
    joints = arm(body)[count:]
    turn = axes_along(-joints[MIDDLE_KNUCKLE], np.cross(joints[17] - joints[5], joints[9]))
    vertices, joints, (elbow,) = np.split(arm(body) @ turn, [count, -1])
    weights = weights[kept] / weights[kept].sum(axis=1, keepdims=True)
    joints = _anatomical(joints, vertices, weights)
    backs = np.array([_THUMBNAIL_FACES] * 3 + [(0.0, 1.0, 0.0)] * 12)
    shapes = [_read_shape(assets / f"targets/{name}.target.gz", body) for name in BUILDS + _CHANGES]
    # The upper arm is drawn out, so that its open end is seldom in the picture.
    vertices += 3.5 * np.maximum(vertices[:, 2:] - elbow[2] - 0.05, 0) * unit(vertices)
    return Template(
        vertices=vertices,
        triangles=np.concatenate([quads[:, :3], quads[:, [0, 2, 3]]], axis=1).reshape(-1, 3),
        joints=joints,
        axes=axes_along(-np.diff(joints[FINGER_JOINTS], axis=1).reshape(15, 3), backs),
        elbow=elbow,
        weights=_bend_at_knuckles(weights, vertices, joints).astype(np.float32),
        shapes=np.array([arm(shape)[:-1] @ turn for shape in shapes], np.float32),
    )


def axes_along(z: Array, y: Array) -> Array:
    """Rotations (..., 3, 3) whose third column is along `z` and whose second is nearest to `y`."""
    z = unit(z)
    x = unit(np.cross(y, z))
    return np.stack([x, np.cross(z, x), z], axis=-1)


def _anatomical(joints: Array, vertices: Array, weights: Array) -> Array:
    joints = joints.copy()
    joints[1:3] += _THUMB_MOVES
    knuckles = FINGER_JOINTS[1:, 0]
    joints[knuckles] -= _KNUCKLE_SETBACK * unit(joints[knuckles + 1] - joints[knuckles] / 2)
    for finger, tip in enumerate(TIPS):
        skin = vertices[weights[:, 3 * finger + 2] > 0.5] - joints[tip - 1]
        axes = axes_along(joints[tip] - joints[tip - 1], np.array([0.0, 1.0, 0.0]))
        local = skin @ axes
        pad = local[np.abs(local[:, 2].max() - local[:, 2] - 0.007) < 0.004]
        axis = unit(axes @ (pad.min(axis=0) + pad.max(axis=0)))
        joints[tip] = joints[tip - 1] + axis * (skin @ axis).max()
    return joints


def _bend_at_knuckles(weights: Array, vertices: Array, joints: Array) -> Array:
    """Hands the skin beyond the moved knuckles from the palm to the fingers."""
    knuckles = FINGER_JOINTS[1:, 0]
    offsets = vertices[:, None] - joints[knuckles]
    along = (offsets * unit(joints[knuckles + 1] - joints[knuckles])).sum(axis=-1)
    nearness = np.exp(-(norm(offsets) - norm(offsets).min(axis=1, keepdims=True)) / 0.003)
    beyond = np.clip(0.4 + along / 0.026, 0, 1)
    share = beyond * beyond * (3 - 2 * beyond) * nearness / nearness.sum(axis=1, keepdims=True)
    weights = weights.copy()
    first_bones = [3, 6, 9, 12]
    wanted = share.sum(axis=1) - weights[:, 3:15].sum(axis=1)
    moved = np.clip(wanted, 0, weights[:, PALM_BONE])
    weights[:, first_bones] += share * (moved / np.maximum(share.sum(axis=1), 1e-9))[:, None]
    weights[:, PALM_BONE] -= moved
    return weights


def _read_obj(path: Path) -> tuple[Array, dict[str, Array]]:
    vertices: list[list[str]] = []
    groups: dict[str, list[list[int]]] = {}
    for line in path.read_text().splitlines():
        match line.split():
            case ["v", *position]:
                vertices.append(position)
            case ["g", name]:
                faces = groups.setdefault(name, [])
            case ["f", *corners]:
                faces.append([int(corner.partition("/")[0]) - 1 for corner in corners])
    return np.array(vertices, float), {name: np.array(faces) for name, faces in groups.items()}


def _read_weights(path: Path, vertex_count: int) -> Array:
    bones = {f"finger{f + 1}-{j + 1}": 3 * f + j for f, j in np.ndindex(5, 3)}
    bones |= dict.fromkeys(["wrist", *(f"metacarpal{n}" for n in "1234")], PALM_BONE)
    bones |= dict.fromkeys(["lowerarm01", "lowerarm02", "upperarm01", "upperarm02"], FOREARM_BONE)
    listed = json.loads(path.read_text())["weights"]
    weights = np.zeros((vertex_count, FOREARM_BONE + 1))
    for name, bone in bones.items():
        for vertex, weight in listed[f"{name}.R"]:
            weights[vertex, bone] += weight
    return weights


def _read_shape(path: Path, body: Array) -> Array:
    rows = np.loadtxt(path, ndmin=2)
    displacements = np.zeros_like(body)
    displacements[rows[:, 0].astype(int)] = rows[:, 1:]
    return displacements
