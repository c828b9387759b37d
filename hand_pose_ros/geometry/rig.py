"""One camera, or a calibrated pair in any arrangement."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from hand_pose_ros.errors import CalibrationError
from hand_pose_ros.geometry.arrays import Array, norm
from hand_pose_ros.geometry.camera import Camera

MIN_BASELINE = 0.005
MAX_BASELINE = 3.0


@dataclass(frozen=True, eq=False)
class Eye:
    """A camera at its place in the rig."""

    camera: Camera
    rig_from_eye: Array = field(default_factory=lambda: np.eye(3))
    origin: Array = field(default_factory=lambda: np.zeros(3))

    def project(self, points: Array) -> Array:
        """Pixels of points in the rig's frame."""
        return self.camera.project((points - self.origin) @ self.rig_from_eye)

    def sees(self, points: Array) -> Array:
        """Which points in the rig's frame lie on the image."""
        return self.camera.contains(self.project(points))

    def rays(self, pixels: Array) -> Array:
        """Unit rays through pixels, in the rig's frame."""
        return self.camera.rays(pixels) @ self.rig_from_eye.T


@dataclass(frozen=True, eq=False)
class Rig:
    """The cameras that watch the hands. The rig's frame is the left camera's optical frame."""

    eyes: tuple[Eye, ...]

    def __post_init__(self) -> None:
        if self.is_stereo and not MIN_BASELINE <= self.baseline <= MAX_BASELINE:
            raise CalibrationError(
                f"a stereo baseline must be {MIN_BASELINE} to {MAX_BASELINE} m, "
                f"got {self.baseline:.6g} m"
            )

    @classmethod
    def mono(cls, camera: Camera) -> Self:
        return cls((Eye(camera),))

    @classmethod
    def stereo(
        cls, left: Camera, right: Camera, *, right_origin: Array, left_from_right: Array
    ) -> Self:
        """A pair, given the right camera's position and rotation in the left one's frame."""
        return cls((Eye(left), Eye(right, left_from_right, right_origin)))

    @classmethod
    def assumed(cls, width: int, height: int) -> Self:
        """One camera without a calibration."""
        return cls.mono(Camera.assumed(width, height))

    @staticmethod
    def from_yaml(
        left: str | Path,
        right: str | Path | None = None,
        *,
        rectified: bool = False,
        image_sizes: Sequence[tuple[int, int]] | None = None,
        baseline: float | None = None,
    ) -> "Rig":
        """The rig in one file for each camera, or in one OpenCV or Kalibr file for both.

        `image_sizes` are each eye's width and height, where they are not the calibration's.
        `baseline` replaces the distance between the eyes, in metres.
        """
        from hand_pose_ros.geometry import calibration  # which imports this module

        paths = [left] if right is None else [left, right]
        infos = calibration.read_calibration(*paths)
        try:
            return calibration.rig_from_infos(
                infos, image_sizes=image_sizes, rectified=rectified, baseline=baseline
            )
        except CalibrationError as error:
            raise CalibrationError(f"{' and '.join(map(str, paths))}: {error}") from None

    @property
    def is_stereo(self) -> bool:
        return len(self.eyes) == 2

    @property
    def baseline(self) -> float:
        """Metres between the eyes; zero for one camera."""
        return float(norm(self.eyes[-1].origin))

    def left_only(self) -> Self:
        return type(self)(self.eyes[:1])

    def triangulate(self, left_rays: Array, right_rays: Array) -> Array:
        """The points nearest to both eyes' unit rays; behind the rig where the rays diverge."""
        offset = self.eyes[1].origin
        cosine = (left_rays * right_rays).sum(axis=-1, keepdims=True)
        along_left, along_right = (left_rays @ offset)[..., None], (right_rays @ offset)[..., None]
        sine_squared = np.maximum(1 - cosine * cosine, 1e-12)
        left_range = (along_left - cosine * along_right) / sine_squared
        right_range = (cosine * along_left - along_right) / sine_squared
        return (left_range * left_rays + offset + right_range * right_rays) / 2
