"""Lays the masks that 4CHNet gave for its crops over the whole image."""

from collections.abc import Iterable

import cv2
import numpy as np

from hand_pose_ros.geometry.arrays import Image
from hand_pose_ros.geometry.rig import Eye
from hand_pose_ros.tracking.estimate import View

_GRID_STEP = 8
"""Image pixels between the points that go through the lens model."""
_OUTSIDE = -20.0


def image_mask(eye: Eye, views: Iterable[View]) -> Image:
    """255 where the views' hands cover the eye's image."""
    width, height = eye.camera.width, eye.camera.height
    mask = np.zeros((height, width), np.uint8)
    for view in views:
        assert view.mask is not None
        rows, columns = np.nonzero(view.mask > 0)
        cell = view.crop.size / len(view.mask)
        pixels = eye.project(eye.origin + view.crop.rays((np.c_[columns, rows] + 0.5) * cell - 0.5))
        pixels = pixels[eye.camera.contains(pixels)]
        if not len(pixels):
            continue
        margin = 2 * _GRID_STEP + 2 * cell * view.crop.pixel_angle * eye.camera.fx
        low, high = pixels.min(axis=0) - margin, pixels.max(axis=0) + margin
        xs, ys = (np.arange(int(a), b, _GRID_STEP) for a, b in zip(low, high, strict=True))
        grid = np.stack(np.meshgrid(xs, ys), axis=-1) + (_GRID_STEP - 1) / 2
        cells = (view.crop.project(eye.origin + eye.rays(grid)) + 0.5) / cell - 0.5
        sources = cv2.resize(cells.astype(np.float32), None, fx=_GRID_STEP, fy=_GRID_STEP)
        logits = cv2.remap(view.mask, sources, None, cv2.INTER_LINEAR, borderValue=_OUTSIDE)
        left, top = int(xs[0]), int(ys[0])
        covered = mask[max(top, 0) :, max(left, 0) :]
        logits = logits[max(-top, 0) :, max(-left, 0) :][: len(covered), : covered.shape[1]]
        covered[: len(logits), : logits.shape[1]][logits > 0] = 255
    return mask
