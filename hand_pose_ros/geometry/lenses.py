"""The lens models of `sensor_msgs/CameraInfo`, between rays and the normalised image plane."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hand_pose_ros.errors import CalibrationError
from hand_pose_ros.geometry.arrays import Array, norm

COEFFICIENT_COUNTS = {"plumb_bob": 5, "rational_polynomial": 8, "equidistant": 4}

_WIDEST_PINHOLE = np.radians(88.0)
_WIDEST_FISHEYE = np.radians(120.0)
_TANGENTIAL_ITERATIONS = 8


@dataclass(frozen=True)
class Lens:
    """A distortion model with its coefficients in OpenCV's order; missing ones are zero."""

    model: str = "plumb_bob"
    coefficients: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if self.model not in COEFFICIENT_COUNTS:
            known = ", ".join(COEFFICIENT_COUNTS)
            raise CalibrationError(f"distortion model must be one of {known}, got {self.model!r}")
        count = COEFFICIENT_COUNTS[self.model]
        if any(self.coefficients[count:]) or not np.isfinite(self.coefficients).all():
            raise CalibrationError(
                f"{self.model} takes {count} finite coefficients, got {list(self.coefficients)}"
            )

    @cached_property
    def is_ideal(self) -> bool:
        """Whether this is a pinhole, as a rectified image's lens is."""
        return self.model != "equidistant" and not any(self.coefficients)

    def distort(self, rays: Array) -> Array:
        """Where rays (..., 3) land on the normalised image plane; NaN outside the lens's field."""
        sideways = np.maximum(norm(rays[..., :2])[..., None], 1e-15)
        angle = np.arctan2(sideways, rays[..., 2:])
        angle[angle > self._profile[0][-1]] = np.nan
        bearing = rays[..., :2] / sideways
        points = bearing * self._radius(angle)
        return points + self._tangential(bearing, angle[..., 0]) if self._is_decentred else points

    def undistort(self, points: Array) -> Array:
        """Unit rays (..., 3) for points on the normalised image plane."""
        angles, radii = self._profile
        radial = points
        for _ in range(_TANGENTIAL_ITERATIONS if self._is_decentred else 1):
            radius = np.maximum(norm(radial), 1e-15)
            bearing = radial / radius[..., None]
            angle = np.interp(radius, radii, angles)
            radial = points - self._tangential(bearing, angle)
        angle = angle[..., None]
        return np.concatenate([bearing * np.sin(angle), np.cos(angle)], axis=-1)

    @cached_property
    def _padded(self) -> tuple[float, ...]:
        return (*self.coefficients, *[0.0] * 8)[:8]

    @cached_property
    def _is_decentred(self) -> bool:
        return self.model != "equidistant" and any(self._padded[2:4])

    @cached_property
    def _profile(self) -> tuple[Array, Array]:
        """Angles off the axis and their image radii, up to where the polynomial folds back."""
        widest = _WIDEST_FISHEYE if self.model == "equidistant" else _WIDEST_PINHOLE
        angles = np.linspace(0.0, widest, 8192)
        with np.errstate(all="ignore"):
            radii = self._radius(angles)
            folds = np.flatnonzero(~(np.diff(radii) > 0))
        end = folds[0] + 1 if folds.size else None
        return angles[:end], radii[:end]

    def _radius(self, angle: Array) -> Array:
        if self.model == "equidistant":
            k1, k2, k3, k4 = self._padded[:4]
            a2 = angle * angle
            return angle * (1 + a2 * (k1 + a2 * (k2 + a2 * (k3 + a2 * k4))))
        r = np.tan(angle)
        if self.is_ideal:
            return r
        k1, k2, _, _, k3, k4, k5, k6 = self._padded
        r2 = r * r
        return r * (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)))

    def _tangential(self, bearing: Array, angle: Array) -> Array | float:
        if not self._is_decentred:
            return 0.0
        p1, p2 = self._padded[2:4]
        tilt = np.array([p2, p1])
        return np.tan(angle)[..., None] ** 2 * (tilt + 2 * bearing * (bearing @ tilt)[..., None])
