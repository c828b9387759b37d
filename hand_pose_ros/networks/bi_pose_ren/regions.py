"""The `fast` Bi-Pose-REN's input, made the same way in training and in tracking."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from hand_pose_ros.geometry import Rig
from hand_pose_ros.geometry.arrays import Array, Image
from hand_pose_ros.geometry.crops import StereoCrops
from hand_pose_ros.geometry.skeleton import JOINT_COUNT, hand_length

if TYPE_CHECKING:
    from torch import Tensor

CROP_SIZE = 160
CROP_SPAN = 1.5
"""The side of a crop, in hand lengths."""
REGION = 32
"""Crop pixels along the side of the region around each joint."""

_CORE = slice(REGION // 2 - 2, REGION // 2 + 2)
_MIDDLE = slice(REGION // 2 - 6, REGION // 2 + 6)
_DARK_LEVEL = 4.0
_FAINT_CONTRAST = 0.03
"""Both keep noise from being stretched into a picture."""


def aim_crops(rig: Rig, joints: Array) -> StereoCrops:
    centre = (joints.min(axis=0) + joints.max(axis=0)) / 2
    return StereoCrops.aimed(
        rig, centre=centre, span=CROP_SPAN * hand_length(joints), size=CROP_SIZE
    )


def sample_grey(crops: StereoCrops, images: Sequence[Image]) -> Image:
    """(2, size, size)."""
    return np.array(
        [crops.left.sample(images[0], grey=True), crops.right.sample(images[1], grey=True)]
    )


def cut_regions(crops: Image, guide: Array) -> tuple[Array, Array]:
    """Each eye's regions (2, 21, REGION, REGION) around a guide, and the guide about its mean.

    They are cut here and not in the network, because bf16 could not place them to a hundredth of
    a pixel.
    """
    regions = np.empty((2, JOINT_COUNT, REGION, REGION), np.float32)
    for crop, eye_regions, sign in zip(crops, regions, (0.5, -0.5), strict=True):
        for (column, row, disparity), region in zip(guide.tolist(), eye_regions, strict=True):
            centre = (column + sign * disparity, row)
            cv2.getRectSubPix(crop, (REGION, REGION), centre, region, cv2.CV_32F)
    return equalised(regions), (guide - guide.mean(axis=0)).astype(np.float32)


def equalised[A: (Array, "Tensor")](regions: A) -> A:
    """(..., 2, 21, REGION, REGION) with equal exposure and unit contrast, made so in place."""
    pair: Any = regions
    # The eyes' backgrounds differ, so exposure is judged on the joints alone.
    pair /= pair[..., _CORE, _CORE].mean(axis=(-3, -2, -1), keepdims=True) + _DARK_LEVEL
    pair -= pair.mean(axis=(-4, -2, -1), keepdims=True)
    pair /= ((pair * pair).mean(axis=(-4, -2, -1), keepdims=True) + _FAINT_CONTRAST**2) ** 0.5
    return pair


def likeness(regions: Array) -> float:
    """The median over the joints of the correlation between the eyes; low if one is blocked."""
    middles = regions[..., _MIDDLE, _MIDDLE].reshape(2, JOINT_COUNT, -1)
    left, right = middles - middles.mean(axis=-1, keepdims=True)
    spreads = np.sqrt(np.vecdot(left, left) * np.vecdot(right, right))
    return float(np.sort(np.vecdot(left, right) / (spreads + 1e-6))[JOINT_COUNT // 2])
