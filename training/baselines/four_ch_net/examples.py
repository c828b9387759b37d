"""The published 4CHNet's examples and errors, from stored crops."""

import cv2
import numpy as np

from hand_pose_ros.geometry.arrays import Array, homogeneous, norm
from hand_pose_ros.networks.four_ch_net import SIZE as TRACKER_SIZE
from hand_pose_ros.networks.four_ch_net.paper_poses import canonical, normalised
from hand_pose_ros.networks.loc_seg.inputs import warped
from training.mono.crops import STORED_SIZE

UNMOVED = np.eye(2, 3)


def example(crop: Array, framing: Array, *, size: int, cells: int) -> dict[str, Array]:
    """A crop through `framing`, mirrored where that makes it a right hand.

    `places` are in crop sides from the middle, and `bone` is the unit of `relative` in those.
    """
    if (np.linalg.det(framing[:, :2]) > 0) != crop["is_right"]:
        framing = framing * [[-1], [1]]
    to_sides = framing / TRACKER_SIZE
    scale = abs(np.linalg.det(to_sides[:, :2])) ** 0.5
    places = homogeneous(crop["points"][:, :2] - (STORED_SIZE - 1) / 2) @ to_sides.T
    relative, bone = normalised(np.c_[places, crop["points"][:, 2] * scale])
    points, rotation = canonical(relative)

    def framed(stored: Array, side: int) -> Array:
        linear = to_sides[:, :2] * side * STORED_SIZE / len(stored)
        shift = to_sides[:, 2] * side + (side - 1) / 2 - linear.sum(axis=1) * (len(stored) - 1) / 2
        return warped(stored, np.c_[linear, shift], (side, side))

    mask = cv2.resize(framed(crop["mask"], size), (cells, cells), interpolation=cv2.INTER_AREA)
    labels = {
        "mask": mask[..., 0] > 127,
        "has_mask": crop["has_mask"],
        "places": places,
        "relative": relative,
        "canonical": points,
        "rotation": rotation,
        "bone": bone,
        "bone_mm": bone / scale * crop["mm_per_pixel"],
    }
    floats = {name: np.array(label, "f") for name, label in labels.items()}
    return {"image": framed(crop["image"], size), **floats}


def errors_mm(relative: Array, labels: dict[str, Array]) -> Array:
    """(n, 21) end-point errors, given the true wrist and the true length of the unit bone."""
    return norm(relative - labels["relative"]) * labels["bone_mm"][:, None]
