"""The paper's preprocessing and labels: two thresholds cut a bright hand from a dark pair.

A label is a joint's mean column, disparity and row, from the crops' centre and over their width.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from hand_pose_ros.geometry import Rig
from hand_pose_ros.geometry.arrays import Array, Image, unit
from hand_pose_ros.geometry.crops import StereoCrops
from hand_pose_ros.geometry.skeleton import TIPS, WRIST

JOINTS = np.array([WRIST, *TIPS])
INPUT_SIZE = 96
ROUGH_THRESHOLD, FINE_THRESHOLD = 64, 40
"""Grey levels: the first finds the hand, and the second outlines it."""
TEST_SPAN = 0.26
"""Metres at the hand that stand for the paper's crop of 200 pixels."""
SCALES = (1.0, 1.1, 1.2)
"""The paper's crops of 200, 220 and 240 pixels. Labels are those of the first."""
WINDOW_SIZE = 144
"""Pixels across the widest crop."""

_TEST_SIZE = WINDOW_SIZE / SCALES[-1]
_MIDDLE = (WINDOW_SIZE - 1) / 2
_DISTANCES = (0.05, 2.0)
_MASK_SHARES = (0.01, 0.5)
"""Of the window. Less is a speck, and more is a background that is not dark."""


@dataclass(frozen=True, eq=False)
class Window:
    """The widest crop of each eye, centred on that eye's centroid of the hand."""

    rig: Rig
    centre: Array
    """Where the rays through the two centroids meet."""

    @property
    def crops(self) -> StereoCrops:
        span = TEST_SPAN * SCALES[-1]
        return StereoCrops.aimed(self.rig, centre=self.centre, span=span, size=WINDOW_SIZE)

    def encode(self, points: Array) -> Array:
        """The labels (..., 3) of points in the rig's frame."""
        return (self.crops.encode(points) - (_MIDDLE, _MIDDLE, 0))[..., [0, 2, 1]] / _TEST_SIZE

    def decode(self, labels: Array) -> Array:
        """The paper's pose recovery, and triangulation."""
        return self.crops.decode(labels[..., [0, 2, 1]] * _TEST_SIZE + (_MIDDLE, _MIDDLE, 0))

    def holds(self, points: Array) -> bool:
        """Whether the points lie in a cube as wide as the window."""
        half = SCALES[-1] / 2
        depths = (points - self.centre) @ unit(self.centre)
        inside = np.abs(self.encode(points)) < half
        return bool(inside.all() and (np.abs(depths) < half * TEST_SPAN).all())


def segment(
    rig: Rig, images: Sequence[Image], *, near: Array | None = None
) -> tuple[Window, Image] | None:
    """The hand's window and its two pictures, black but for the hand; None if there is no hand.

    The hand is the largest bright region, or the one that covers most of the points `near`.
    """
    greys = [_grey(image) for image in images]
    rays = []
    for eye, grey in zip(rig.eyes, greys, strict=True):
        region = _region(grey, ROUGH_THRESHOLD, None if near is None else eye.project(near))
        if region is None:
            return None
        rays.append(eye.rays(region[1]))
    centre = rig.triangulate(*rays)
    if not _DISTANCES[0] < centre @ rays[0] < _DISTANCES[1]:
        return None

    window = Window(rig, centre)
    crops, pictures = window.crops, []
    for crop, grey in zip((crops.left, crops.right), greys, strict=True):
        picture = crop.sample(grey)
        region = _region(picture, FINE_THRESHOLD, None if near is None else crop.project(near))
        if region is None or not _MASK_SHARES[0] < region[0].mean() < _MASK_SHARES[1]:
            return None
        pictures.append(picture * region[0])
    return window, np.array(pictures)


def network_input(
    pictures: Image, *, scale: float = 1.0, shift: Sequence[float] = (0.0, 0.0)
) -> Image:
    """(eyes, 2, 96, 96): each eye's image and mask, from a window's pictures.

    The crop is `scale` test crops wide, and its centre is `shift` test crops from the centroid.
    """
    step = scale * _TEST_SIZE / INPUT_SIZE
    corner = _MIDDLE + np.multiply(shift, _TEST_SIZE) - step * (INPUT_SIZE - 1) / 2
    window_from_input = np.column_stack([step * np.eye(2), corner])
    planes = np.stack([pictures, (pictures > 0) * np.uint8(255)], axis=1)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    size = (INPUT_SIZE, INPUT_SIZE)
    return np.array(
        [[cv2.warpAffine(p, window_from_input, size, flags=flags) for p in eye] for eye in planes]
    )


def moved_labels(labels: Array, *, scale: float, shift: Sequence[float]) -> Array:
    """The labels that go with such a `network_input`."""
    return (labels - (shift[0], 0.0, shift[1])) / scale


def _grey(image: Image) -> Image:
    if image.shape[2:] == (3,):
        return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    return image.reshape(image.shape[:2])


def _region(grey: Image, threshold: int, pixels: Array | None) -> tuple[Array, Array] | None:
    """The mask and centroid of the bright region that covers most of `pixels`, or of the image."""
    count, owners, stats, centroids = cv2.connectedComponentsWithStats(
        (grey > threshold).astype(np.uint8)
    )
    votes = stats[:, cv2.CC_STAT_AREA]
    if pixels is not None:
        on_image = ((pixels >= 0) & (pixels <= np.subtract(grey.shape[::-1], 1))).all(axis=-1)
        columns, rows = pixels[on_image].round().astype(int).T
        votes = np.bincount(owners[rows, columns].astype(int), minlength=count)
    if not votes[1:].any():
        return None
    best = 1 + votes[1:].argmax()
    return owners == best, centroids[best]
