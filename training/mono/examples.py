"""4CHNet's training examples: stored crops, framed and exposed anew each time."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from hand_pose_ros.geometry.arrays import Array, Image
from hand_pose_ros.geometry.skeleton import BONES, PALM, TYPICAL_HAND_LENGTH
from hand_pose_ros.networks.four_ch_net import SIZE
from training.mono.crops import STORED_SIZE, upright_crop
from training.photos import Photo
from training.pictures.looks import greyed
from training.stereo.warps import labelled_points

_MASK_STRIDE = 4
_LEVELS = np.linspace(0, 1, 256)[:, None, None]
_SURELY_HAND, _PERHAPS_HAND = 0.05, 0.3
"""Widths around the bones, in hand lengths."""


def photo_crop(photo: Photo) -> Array:
    """A model-labelled photo as a stored crop, with its joints by this project's convention."""
    points = labelled_points(photo)
    return upright_crop(replace(photo, pixels=points[:, :2], depths=points[:, 2]).sample())


def random_framing(rng: Generator) -> Array:
    """An affine map (2, 3) between centred pixels, as imperfect as a tracker's crops are."""
    slack = rng.choice([1.0, 2.0, 3.0], p=[0.75, 0.2, 0.05])
    turn, scale = rng.normal(0, 7 * slack), np.exp(rng.normal(0, 0.06 * slack))
    framing = cv2.getRotationMatrix2D((0, 0), turn, scale)
    framing[:, 2] = rng.normal(0, 3.5 * slack, 2)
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
        "is_right": crop["is_right"] == (np.linalg.det(framing[:, :2]) > 0),
    }
    image = _reframed(crop["image"], framing, SIZE)
    return {"image": image} | {name: np.array(label, "f") for name, label in labels.items()}


def random_crop(picture: Image, rng: Generator) -> Image:
    """Any part of a picture: mostly no hand, or one that is badly framed."""
    shape = np.array(picture.shape[1::-1])
    centre, side = shape * rng.uniform(0.15, 0.85, 2), shape.max() * rng.uniform(0.15, 0.8)
    turn = rng.normal(0, 25) if rng.random() < 0.6 else rng.uniform(0, 360)
    crop_from_picture = cv2.getRotationMatrix2D(tuple(centre), turn, SIZE / side)
    crop_from_picture[:, 2] += SIZE / 2 - centre
    border = cv2.BORDER_REFLECT if rng.random() < 0.6 else cv2.BORDER_CONSTANT
    return cv2.warpAffine(picture, crop_from_picture, (SIZE, SIZE), borderMode=border)


def cluttered(photo: dict[str, Array], other: Image, rng: Generator) -> Image:
    """A photo's example, at times with another image around the hand or over a part of it."""
    cover = np.zeros_like(photo["mask"])
    if rng.random() < 0.3:
        cover = photo["mask_weight"] - photo["mask"]
    if rng.random() < 0.2:
        centre, axes = (
            len(cover) * rng.uniform(0.2, 0.8, 2),
            len(cover) * rng.uniform(0.05, 0.35, 2),
        )
        cv2.ellipse(cover, (tuple(centre), tuple(axes), rng.uniform(0, 180)), (1,), cv2.FILLED)
    if not cover.any():
        return photo["image"]
    cover = cv2.resize(cover, (SIZE, SIZE))
    return cv2.blendLinear(other, photo["image"], cover, 1 - cover)


def degraded(image: Image, rng: Generator) -> Image:
    """As another camera might have taken it: grey, soft, noisy, or exposed otherwise."""
    if rng.random() < 0.15:
        image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.5, 1.6))
    gain, gamma = np.exp(rng.normal((-0.1, 0), (0.25, 0.2)))
    is_grey = rng.random() < 0.22 or np.array_equal(image[::16, ::16, 0], image[::16, ::16, 2])
    curves = 255 * gain * np.exp(rng.normal(0, 0.06, 3)) * _LEVELS**gamma
    image = cv2.LUT(image, curves.clip(0, 255).astype(np.uint8))
    if rng.random() < 0.15:
        top, left = rng.integers(len(_noise()) - np.array(image.shape[:2]))
        patch = _noise()[top : top + image.shape[0], left : left + image.shape[1]]
        image = cv2.addWeighted(image, 1, patch, strength := rng.uniform(0, 0.3), -128 * strength)
    return greyed(image) if is_grey else image


@cache
def _noise() -> Image:
    return np.random.default_rng(0).normal(128, 32, (1024, 1024, 3)).clip(0, 255).astype(np.uint8)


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
