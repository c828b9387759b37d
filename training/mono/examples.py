"""4CHNet's training examples: stored crops, framed and exposed anew each time."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from hand_pose_ros.geometry.arrays import Array, Image
from hand_pose_ros.geometry.skeleton import BONES, PALM, TYPICAL_HAND_LENGTH
from hand_pose_ros.networks.four_ch_net import SIZE
from training.mono.crops import STORED_SIZE, upright_crop
from training.photos import Photo
from training.stereo.warps import labelled_points

_MASK_STRIDE = 4
_SURELY_HAND, _PERHAPS_HAND = 0.05, 0.3
"""Widths around the bones, in hand lengths."""


def photo_crop(photo: Photo) -> Array:
    """A model-labelled photo as a stored crop, with its joints by this project's convention."""
    points = labelled_points(photo)
    return upright_crop(replace(photo, pixels=points[:, :2], depths=points[:, 2]).sample())


def random_framing(rng: Generator) -> Array:
    """An affine map (2, 3) between centred pixels, as imperfect as a tracker's crops are."""
    slack = 2.0 if rng.random() < 0.15 else 1.0
    turn, scale = rng.normal(0, 7 * slack), np.exp(rng.normal(0, 0.06 * slack))
    framing = cv2.getRotationMatrix2D((0, 0), turn, scale)
    framing[:, 2] = rng.normal(0, 4 * slack, 2)
    framing[0] *= rng.choice([-1, 1])
    return framing


def example(crop: Array, framing: Array) -> dict[str, Array]:
    """A stored crop through `framing`. `mask_weight` is zero where the mask is unknown."""
    scale = abs(np.linalg.det(framing[:, :2])) ** 0.5
    pixels = (crop["points"][:, :2] - (STORED_SIZE - 1) / 2) @ framing[:, :2].T + framing[:, 2]
    mm_per_pixel = crop["mm_per_pixel"] / scale
    if crop["has_mask"]:
        mask = _reframed(crop["mask"], framing, 2 * SIZE // _MASK_STRIDE)
        mask = cv2.resize(mask, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) / 255
        mask_weight = np.ones_like(mask)
    else:
        length = 1e3 * TYPICAL_HAND_LENGTH / mm_per_pixel
        mask = _fleshed_out(pixels, _SURELY_HAND * length)
        mask_weight = 1 + mask - _fleshed_out(pixels, _PERHAPS_HAND * length)
    labels = {
        "pose": np.c_[pixels, crop["points"][:, 2] * scale],
        "mask": mask,
        "mask_weight": mask_weight,
        "mm_per_pixel": mm_per_pixel,
    }
    image = _reframed(crop["image"], framing, SIZE)
    return {"image": image} | {name: np.array(label, "f") for name, label in labels.items()}


def degraded(image: Image, rng: Generator) -> Image:
    """As another camera might have taken it: grey, soft, or exposed otherwise."""
    if rng.random() < 0.3:
        image = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    if rng.random() < 0.15:
        image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.6, 2.0))
    gain, gamma = np.exp(rng.normal((-0.1, 0), (0.25, 0.15)))
    curve = 255 * gain * np.linspace(0, 1, 256) ** gamma
    return cv2.LUT(image, curve.clip(0, 255).astype(np.uint8))


def stacked(examples: Sequence[dict[str, Array]]) -> dict[str, Array]:
    return {name: np.array([row[name] for row in examples]) for name in examples[0]}


def _reframed(stored: Image, framing: Array, size: int) -> Image:
    """An image or a mask of any resolution, through a framing that is given at the image's."""
    linear = framing[:, :2] * (size / SIZE) * (STORED_SIZE / len(stored))
    shift = (
        framing[:, 2] * size / SIZE + (size - 1) / 2 - linear.sum(axis=1) * (len(stored) - 1) / 2
    )
    return cv2.warpAffine(stored, np.c_[linear, shift], (size, size))


def _fleshed_out(pixels: Array, width: float) -> Array:
    size = SIZE // _MASK_STRIDE
    points = (pixels / _MASK_STRIDE + (size - 1) / 2).round().astype(np.int32)
    mask = np.zeros((size, size), np.uint8)
    cv2.fillConvexPoly(mask, cv2.convexHull(points[[*PALM, 1]]), (1,))
    cv2.polylines(mask, list(points[BONES]), False, (1,), max(round(width / _MASK_STRIDE), 1))
    return mask
