"""The `paper` 4CHNet's inputs and poses, without torch. It is shown right hands only."""

import numpy as np

from hand_pose_ros.geometry.arrays import Array, cross, norm, unit
from hand_pose_ros.geometry.skeleton import FINGER_JOINTS, MIDDLE_KNUCKLE, WRIST

INPUT_SIZES = {"paper": 256, "paper_narrow": 64}
PALM_JOINTS = [WRIST, *FINGER_JOINTS[:, 0].tolist()]
OUTER_JOINTS = FINGER_JOINTS[:, 1:].ravel().tolist()
"""The paper's 15 finger points."""

_INDEX_KNUCKLE, _LITTLE_KNUCKLE = FINGER_JOINTS[[1, 4], 0]
_PEAK_LEVEL = 0.6


def normalised(points: Array) -> tuple[Array, float]:
    """Equation 2: points from the wrist, in lengths of the index's first bone; and that length."""
    bone = float(norm(points[_INDEX_KNUCKLE + 1] - points[_INDEX_KNUCKLE]))
    return (points - points[WRIST]) / bone, bone


def canonical(relative: Array) -> tuple[Array, Array]:
    """Equation 3: points and a rotation R such that `relative` is `points @ R.T`.

    The middle knuckle lies along -y, and the little knuckle in the xy plane towards -x.
    """
    y = -unit(relative[MIDDLE_KNUCKLE])
    z = unit(cross(y, relative[_LITTLE_KNUCKLE]))
    rotation = np.column_stack([cross(y, z), y, z])
    return relative @ rotation, rotation


def peaks(heatmaps: Array) -> Array:
    """Each map's peak, finer than a cell, in crop sides from the crop's middle."""
    cells = heatmaps.shape[-1]
    ticks = (np.arange(cells) + 0.5) / cells - 0.5
    places = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
    levels = heatmaps.reshape(*heatmaps.shape[:-2], -1)
    top = levels.max(axis=-1, keepdims=True)
    # A second peak, such as on the next finger, must not pull the first aside.
    is_near = norm(places - places[levels.argmax(axis=-1)][..., None, :]) < 0.15
    weights = is_near * (np.maximum(levels - top + (1 - _PEAK_LEVEL) * np.abs(top), 0) + 1e-9)
    return weights @ places / weights.sum(axis=-1, keepdims=True)
