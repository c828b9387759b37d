"""Whole images at LocSeg's sizes. Importing this loads no torch."""

import cv2
import numpy as np

from hand_pose_ros.geometry.arrays import Array, Image

FAST_SIZE = (224, 160)
"""Width and height. A square of as many pixels would waste a quarter on a camera's image."""
PAPER_SIZES = {"paper": (320, 320), "paper_narrow": (128, 128)}
PAPER_FILL = 128


def fitting(image: Image, size: tuple[int, int], *, centred: bool = True) -> Array:
    """The affine map (2, 3) that fits an image into `size`: in the middle, or at the top left."""
    shape = np.array(image.shape[1::-1])
    scale = (size / shape).min()
    margin = (size - scale * shape) / 2 * centred
    return np.c_[scale * np.eye(2), margin + (scale - 1) / 2]


def warped(image: Image, affine: Array, size: tuple[int, int], *, fill: int = 0) -> Image:
    """In BGR. It is sampled at twice the size and then halved, against aliasing."""
    doubled = cv2.warpAffine(
        image,
        2 * affine + (0, 0, 0.5),
        (2 * size[0], 2 * size[1]),
        borderValue=(fill,) * 3,
    )
    small = cv2.resize(doubled, size, interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(small, cv2.COLOR_GRAY2BGR) if small.ndim == 2 else small
