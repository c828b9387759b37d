"""Resamples the part of a raw image that a virtual camera sees, and touches no other part."""

from functools import cache

import cv2
import numpy as np

from hand_pose_ros.geometry.arrays import Array, Image, homogeneous, norm
from hand_pose_ros.geometry.camera import Camera

_GRID_STEP = 8
"""Crop pixels between the points that go through the lens model; the rest are interpolated."""
_OFF_IMAGE = -30000.0
_ALIASING_SCALE = 2.2
"""Image pixels to a crop pixel beyond which the image is halved first."""
_LEAST_AHEAD = 0.05


def resample(
    image: Image, camera: Camera, *, ray_from_pixel: Array, size: int, grey: bool
) -> Image:
    """A square crop whose pixels look along these rays of the camera; black beyond its image."""
    corners = _corners(size) @ ray_from_pixel.T
    if camera.lens.is_ideal and corners[..., 2].min() > _LEAST_AHEAD:
        # Without distortion the crop is a homography, which takes half the time of a map.
        image_from_crop = camera.matrix @ ray_from_pixel
        nodes = _corners(size) @ image_from_crop.T
        part, part_from_image = _part(image, nodes[..., :2] / nodes[..., 2:], size, grey=grey)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpPerspective(
            part, part_from_image @ image_from_crop, (size, size), flags=flags
        )

    nodes = camera.project(_grid(size) @ ray_from_pixel.T)
    part, part_from_image = _part(image, nodes, _GRID_STEP, grey=grey)
    nodes = (nodes * part_from_image[0, 0] + part_from_image[:2, 2]).astype(np.float32)
    nodes[np.isnan(nodes)] = _OFF_IMAGE
    sources = cv2.resize(nodes, None, fx=_GRID_STEP, fy=_GRID_STEP)
    inner = slice(_GRID_STEP, -_GRID_STEP)
    return cv2.remap(part, sources[inner, inner], None, cv2.INTER_LINEAR)


def _part(image: Image, nodes: Array, step: int, *, grey: bool) -> tuple[Image, Array]:
    """The image around a grid of pixels, fine enough for `step` samples from node to node."""
    middle = len(nodes) // 2
    scale = norm(nodes[middle, middle] - nodes[middle - 1, middle]) / step
    shrink = 1
    while scale / shrink > _ALIASING_SCALE and 4 * shrink <= min(image.shape[:2]):
        shrink *= 2

    flat = nodes.reshape(-1, 2)
    low, high = np.fmin.reduce(flat) / shrink - 1, np.fmax.reduce(flat) / shrink + 3
    columns, rows = image.shape[1] // shrink, image.shape[0] // shrink
    left, top = np.fmin(np.fmax(low, 0), (columns - 1, rows - 1)).astype(int).tolist()
    right, bottom = (
        np.fmin(np.fmax(high, (left + 1, top + 1)), (columns, rows)).astype(int).tolist()
    )
    part = image[top * shrink : bottom * shrink, left * shrink : right * shrink]
    if grey and part.shape[2:] == (3,):
        part = cv2.cvtColor(part, cv2.COLOR_BGR2GRAY)
    for _ in range(shrink.bit_length() - 1):
        part = cv2.resize(part, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    shift = (1 / shrink - 1) / 2
    return part, np.array([[1 / shrink, 0, shift - left], [0, 1 / shrink, shift - top], [0, 0, 1]])


@cache
def _corners(size: int) -> Array:
    return homogeneous(np.stack(np.meshgrid(*[(-0.5, size - 0.5)] * 2), axis=-1))


@cache
def _grid(size: int) -> Array:
    """Homogeneous crop pixels at the centres of `_GRID_STEP` cells, one cell beyond each edge."""
    ticks = (np.arange(size // _GRID_STEP + 2) - 0.5) * _GRID_STEP - 0.5
    return homogeneous(np.stack(np.meshgrid(ticks, ticks), axis=-1))
