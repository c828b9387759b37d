"""One camera's intrinsics."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from hand_pose_ros.errors import CalibrationError
from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.geometry.lenses import Lens

ASSUMED_DIAGONAL_FIELD = math.radians(72.0)
"""Typical of webcams."""


@dataclass(frozen=True, kw_only=True)
class Camera:
    """Maps between pixels and rays in the optical frame: x right, y down, z forward.

    Pixel (0, 0) is the centre of the top left pixel.
    """

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    lens: Lens = field(default_factory=Lens)
    calibrated: bool = True

    def __post_init__(self) -> None:
        if min(self.width, self.height) < 1:
            raise CalibrationError(f"image size must be positive, got {self.width}x{self.height}")
        intrinsics = (self.fx, self.fy, self.cx, self.cy)
        if not np.isfinite(intrinsics).all() or min(self.fx, self.fy) <= 0:
            raise CalibrationError(
                f"fx, fy, cx and cy must be finite and fx and fy positive, got {intrinsics}"
            )

    @classmethod
    def assumed(cls, width: int, height: int) -> Self:
        """A typical lens, for an image that comes without a calibration."""
        focal = math.hypot(width, height) / 2 / math.tan(ASSUMED_DIAGONAL_FIELD / 2)
        cx, cy = (width - 1) / 2, (height - 1) / 2
        return cls(width=width, height=height, fx=focal, fy=focal, cx=cx, cy=cy, calibrated=False)

    @cached_property
    def matrix(self) -> Array:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])

    def project(self, points: Array) -> Array:
        """Pixels (..., 2) of points (..., 3); NaN outside the lens's field."""
        return self.lens.distort(points) * (self.fx, self.fy) + (self.cx, self.cy)

    def rays(self, pixels: Array) -> Array:
        """Unit rays (..., 3) through pixels (..., 2)."""
        return self.lens.undistort((pixels - (self.cx, self.cy)) / (self.fx, self.fy))

    def contains(self, pixels: Array) -> Array:
        """Which pixels (..., 2) lie on the image."""
        return ((pixels >= -0.5) & (pixels <= (self.width - 0.5, self.height - 0.5))).all(axis=-1)
