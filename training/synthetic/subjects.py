"""People's hands: one seeded shape for each number, and the numbers of each split."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

import numpy as np

from hand_pose_ros.geometry.arrays import Array, norm, unit
from hand_pose_ros.geometry.skeleton import FINGER_JOINTS, MIDDLE_KNUCKLE, TIPS, hand_length
from training.synthetic.template import BUILDS, PALM_BONE, load_template

type Split = Literal["train", "validation", "test"]
SUBJECTS: dict[Split, range] = {
    "test": range(500),
    "validation": range(500, 1000),
    "train": range(1000, 100_000),
}

HAND_LENGTHS = (0.15, 0.22)
TIP_INSET = 0.005
BONE_HEADS = FINGER_JOINTS[:, :3].ravel()


@dataclass(frozen=True, kw_only=True, eq=False)
class Subject:
    """A right hand in the template's pose, in its wrist's axes. The left is its mirror image."""

    number: int
    vertices: Array
    joints: Array
    bones: Array
    """(5, 3, 3): from each finger joint to the next, in the bone's own axes."""
    radii: Array
    """(15,) of the finger bones' flesh."""
    hand_length: float


@lru_cache(maxsize=8)
def subject(number: int) -> Subject:
    rng = np.random.default_rng(number)
    template = load_template()
    changes = rng.uniform(size=len(template.shapes) - len(BUILDS)) ** 3 * 0.7
    blend = np.concatenate([rng.dirichlet(np.full(len(BUILDS), 0.25)), changes])
    points = np.concatenate([template.vertices, template.joints])
    points += np.tensordot(blend.astype(np.float32), template.shapes, 1)
    vertices, joints = _reproportioned(rng, points[:-21], points[-21:])

    # The tips go on the bones' axes, short of the skin by a distance that does not scale.
    length = rng.triangular(HAND_LENGTHS[0], 0.18, HAND_LENGTHS[1])
    directions = unit(joints[TIPS] - joints[TIPS - 1])
    for tip, direction, skin in zip(TIPS, directions, _skin_of_bones()[2::3], strict=True):
        reach = ((vertices[skin] - joints[tip - 1]) @ direction).max()
        joints[tip] = joints[tip - 1] + reach * direction
    scale = (length + TIP_INSET) / hand_length(joints)
    vertices, joints = vertices * scale, joints * scale
    joints[TIPS] -= TIP_INSET * directions

    bones = np.diff(joints[FINGER_JOINTS], axis=1).reshape(15, 1, 3) @ template.axes
    return Subject(
        number=number,
        vertices=vertices,
        joints=joints,
        bones=bones.reshape(5, 3, 3),
        radii=_radii(vertices, joints),
        hand_length=length,
    )


def _reproportioned(
    rng: np.random.Generator, vertices: Array, joints: Array
) -> tuple[Array, Array]:
    """Stretches and thickens the palm and each finger bone."""
    template = load_template()
    taper = rng.uniform(0, 0.2) * np.array([-0.35, 0.15, 1.0])
    girth = rng.uniform(0.9, 1.2) + taper + rng.normal(0, 0.025, (5, 1))
    depth = girth * rng.uniform(0.94, 1.08)
    stretch = rng.normal(1, 0.045) + rng.normal(0, 0.025, (5, 1)) + rng.normal(0, 0.035, (5, 3))
    scales = np.stack([girth, depth, stretch], axis=-1).reshape(15, 1, 3)
    palm = np.diag([girth.mean() ** 0.45 * rng.normal(1, 0.04), rng.uniform(0.85, 1.15), 1.0])
    maps = np.array([*(template.axes * scales) @ template.axes.mT, palm, palm])

    moved = joints @ palm
    for level in range(3):
        heads = FINGER_JOINTS[:, level]
        bones = (joints[heads + 1] - joints[heads])[:, None]
        moved[heads + 1] = moved[heads] + (bones @ maps[level:PALM_BONE:3])[:, 0]
    shifts = np.zeros((len(maps), 3))
    shifts[:PALM_BONE] = moved[BONE_HEADS] - (joints[BONE_HEADS, None] @ maps[:PALM_BONE])[:, 0]
    blended = (template.weights @ maps.reshape(-1, 9)).reshape(-1, 3, 3)
    vertices = np.einsum("vi,vij->vj", vertices, blended) + template.weights @ shifts

    # A shear of a few degrees keeps the wrist's -z on the middle knuckle.
    shear = np.eye(3)
    shear[2, :2] = -moved[MIDDLE_KNUCKLE, :2] / moved[MIDDLE_KNUCKLE, 2]
    return vertices @ shear, moved @ shear


def _radii(vertices: Array, joints: Array) -> Array:
    skins = _skin_of_bones()
    bone = np.repeat(np.arange(PALM_BONE), [len(skin) for skin in skins])
    directions = unit(joints[BONE_HEADS + 1] - joints[BONE_HEADS])[bone]
    offsets = vertices[np.concatenate(skins)] - joints[BONE_HEADS][bone]
    across = norm(offsets - directions * (offsets * directions).sum(axis=1, keepdims=True))
    radii = (np.bincount(bone, across) / np.bincount(bone)).reshape(5, 3)
    # The bones nearer the palm also carry its webs, which are no part of a finger's girth.
    return np.minimum(radii, radii[:, 2:] * (1.3, 1.15, 1.0)).ravel()


@cache
def _skin_of_bones() -> list[Array]:
    """For each finger bone, the vertices that mostly follow it."""
    owners = load_template().weights.argmax(axis=1)
    return [np.flatnonzero(owners == bone) for bone in range(PALM_BONE)]
