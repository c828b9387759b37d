"""Labels the hands in a photo with the pretrained networks, and keeps those it is sure of."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import cv2
import numpy as np

from hand_pose_ros.geometry import Side
from hand_pose_ros.geometry.arrays import Array, Image, norm, unit
from hand_pose_ros.geometry.skeleton import MIDDLE_KNUCKLE, WRIST, hand_length
from training.photos.store import Photo
from training.pretrained.landmark_estimator import LandmarkEstimator
from training.pretrained.palm_detector import PalmDetector

WINDOW_SPAN = 1.8
"""A stored window's side, in hand lengths."""
_MAX_STORED_LENGTH = 128
_MIN_LENGTH = 32
_JPEG_QUALITY = 90

_TRIALS = ((0.0, True), (-0.4, False), (0.4, False))
"""The turns in radians, and the mirroring, under which a label must stay the same."""
_MAX_MEAN_SPREAD = 0.025
_MAX_JOINT_SPREAD = 0.09
"""Hand lengths from the trials' mean."""
_MIN_PRESENCE = 0.8
_UP = np.array([0.0, -1.0])


@dataclass(frozen=True, kw_only=True, eq=False)
class _View:
    """A square cut from a photo."""

    centre: Array
    span: float
    size: int
    axes: Array
    """Columns: the view's x and y as directions in the photo."""

    @classmethod
    def upright(cls, centre: Array, span: float, size: int, *, up: Array = _UP) -> Self:
        x, y = unit(up)
        return cls(centre=centre, span=span, size=size, axes=np.array([[-y, -x], [x, -y]]))

    def varied(self, turn: float, mirrored: bool) -> Self:
        cos, sin = math.cos(turn), math.sin(turn)
        change = np.array([[cos, -sin], [sin, cos]]) * (-1 if mirrored else 1, 1)
        return replace(self, axes=self.axes @ change)

    def to_photo(self, pixels: Array) -> Array:
        return self.centre + (pixels - (self.size - 1) / 2) @ self.axes.T * self.span / self.size

    def from_photo(self, pixels: Array) -> Array:
        return (pixels - self.centre) @ self.axes * self.size / self.span + (self.size - 1) / 2

    def cut(self, photo: Image) -> Image:
        """The photo's edge repeats beyond it. A coarse view averages several samples a pixel."""
        fine = replace(self, size=self.size * min(max(round(self.span / self.size), 1), 4))
        matrix = np.column_stack([self.axes * self.span / fine.size, fine.to_photo(np.zeros(2))])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cut = cv2.warpAffine(
            photo, matrix, (fine.size,) * 2, flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
        return cv2.resize(cut, (self.size,) * 2, interpolation=cv2.INTER_AREA)


class _Label(NamedTuple):
    pixels: Array
    depths: Array
    joints: Array
    side: Side
    length: float


class Teacher:
    def __init__(self, *, threads: int = 2) -> None:
        self._detect = PalmDetector(threads=threads)
        self._estimate = LandmarkEstimator(threads=threads)

    def __call__(self, image: Image, *, source: str, name: str) -> list[Photo]:
        labels: list[_Label] = []
        for view in self._find(image):
            label = self._label(image, view)
            if label and not any(_same_hand(label, other) for other in labels):
                labels.append(label)
        return [_window(image, label, source=source, name=name) for label in labels]

    def glances(self, image: Image) -> Iterator[tuple[Array, float]]:
        """The pixels and presence of each likely hand, from one look and unchecked."""
        for view in self._find(image):
            found = self._estimate([view.cut(image)])
            yield view.to_photo(found.pixels[0]), float(found.presence[0])

    def _find(self, image: Image) -> Iterator[_View]:
        """A first view of each hand. In a wide photo, hands are too small but in the middle."""
        shape = np.array(image.shape[1::-1])
        span = shape.min() if shape.max() > 1.5 * shape.min() else shape.max()
        scene = _View.upright((shape - 1) / 2, span, PalmDetector.SIZE)
        for palm in self._detect(scene.cut(image)):
            corners, points = scene.to_photo(palm.box.reshape(2, 2)), scene.to_photo(palm.keypoints)
            side, up = (corners[1] - corners[0]).max(), unit(points[2] - points[0])
            centre = corners.mean(axis=0) + up * side / 2
            yield _View.upright(centre, 2.6 * side, LandmarkEstimator.SIZE, up=up)

    def _label(self, image: Image, first_view: _View) -> _Label | None:
        first = self._estimate([first_view.cut(image)])
        if first.presence[0] < 0.5:
            return None
        low, high = first.pixels[0].min(axis=0), first.pixels[0].max(axis=0)
        rough = first_view.to_photo(first.pixels[0])
        aimed = _View.upright(
            first_view.to_photo((low + high) / 2),
            1.8 * (high - low).max() * first_view.span / first_view.size,
            first_view.size,
            up=rough[MIDDLE_KNUCKLE] - rough[WRIST],
        )
        views = [aimed.varied(*trial) for trial in _TRIALS]
        found = self._estimate([view.cut(image) for view in views])
        trials = np.array(
            [view.to_photo(row) for view, row in zip(views, found.pixels, strict=True)]
        )
        for view, row in zip(views, found.joints, strict=True):
            row[:, :2] = row[:, :2] @ view.axes.T
        rights = (found.right > 0.5) != [mirrored for _, mirrored in _TRIALS]

        pixels, joints = trials.mean(axis=0), found.joints.mean(axis=0)
        length = hand_length(joints) * _extent(pixels) / _extent(joints[:, :2])
        spread = norm(trials - pixels) / length
        sure = (
            found.presence.min() >= _MIN_PRESENCE
            and rights.all() == rights.any()
            and spread.mean() <= _MAX_MEAN_SPREAD
            and spread.max() <= _MAX_JOINT_SPREAD
            and length >= _MIN_LENGTH
            and ((pixels >= 0) & (pixels < image.shape[1::-1])).all()
        )
        side = Side.RIGHT if rights[0] else Side.LEFT
        depths = found.depths.mean(axis=0) * aimed.span / aimed.size
        return _Label(pixels, depths - depths.mean(), joints, side, length) if sure else None


def _extent(points: Array) -> float:
    return float(np.sqrt(points.var(axis=0).sum()))


def _same_hand(first: _Label, second: _Label) -> bool:
    return float(norm(first.pixels - second.pixels).mean()) < 0.15 * first.length


def _window(image: Image, label: _Label, *, source: str, name: str) -> Photo:
    length = min(label.length, _MAX_STORED_LENGTH)
    size = math.ceil(WINDOW_SPAN * length)
    # At the photo's own scale, a window on whole pixels is copied without blur.
    middle = (label.pixels.min(axis=0) + label.pixels.max(axis=0)) / 2
    view = _View.upright(middle.round() + (size - 1) / 2 % 1, size * label.length / length, size)
    window = view.cut(image)
    options = [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    return Photo(
        source=source,
        name=name,
        jpeg=cv2.imencode(".jpg", window, options)[1].tobytes(),
        pixels=view.from_photo(label.pixels),
        depths=label.depths * length / label.length,
        joints=label.joints,
        side=label.side,
        length=length,
    )
