"""The lens models of `sensor_msgs/CameraInfo`, between rays and the normalised image plane."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numba import njit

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

    def distort(self, rays: Array) -> Array:
        """Where rays (..., 3) land on the normalised image plane; NaN outside the lens's field."""
        flat = np.ascontiguousarray(rays, float).reshape(-1, 3)
        points = _distort(flat, self._padded, self._is_fisheye, self._profile[0][-1])
        return points.reshape(*rays.shape[:-1], 2)

    def undistort(self, points: Array) -> Array:
        """Unit rays (..., 3) for points on the normalised image plane."""
        angles, radii = self._profile
        radial = points
        for remaining in reversed(range(_TANGENTIAL_ITERATIONS if self._is_decentred else 1)):
            radius = np.maximum(norm(radial), 1e-15)[..., None]
            bearing, angle = radial / radius, np.interp(radius, radii, angles)
            rays = np.concatenate([bearing * np.sin(angle), np.cos(angle)], axis=-1)
            if remaining:
                radial = points - (self.distort(rays) - self._centred.distort(rays))
        return rays

    @property
    def _is_fisheye(self) -> bool:
        return self.model == "equidistant"

    @cached_property
    def _padded(self) -> Array:
        return np.array([*self.coefficients, *[0.0] * 8][:8], float)

    @cached_property
    def _is_decentred(self) -> bool:
        return not self._is_fisheye and any(self._padded[2:4])

    @cached_property
    def _centred(self) -> "Lens":
        """This lens without its tangential distortion."""
        if not self._is_decentred:
            return self
        return replace(self, coefficients=(*self.coefficients[:2], 0, 0, *self.coefficients[4:]))

    @cached_property
    def _profile(self) -> tuple[Array, Array]:
        """Angles off the axis and their image radii, up to where the polynomial folds back."""
        angles = np.linspace(0.0, _WIDEST_FISHEYE if self._is_fisheye else _WIDEST_PINHOLE, 8192)
        rays = np.c_[np.sin(angles), np.zeros_like(angles), np.cos(angles)]
        radii = _distort(rays, self._centred._padded, self._is_fisheye, np.pi)[:, 0].copy()
        with np.errstate(all="ignore"):
            folds = np.flatnonzero(~(np.diff(radii) > 0))
        end = folds[0] + 1 if folds.size else None
        return angles[:end], radii[:end]


@njit(cache=True, error_model="numpy")
def _distort(rays: Array, coefficients: Array, is_fisheye: bool, widest: float) -> Array:
    points = np.full((len(rays), 2), np.nan)
    least_cosine = np.cos(widest + 1e-9)
    for i in range(len(rays)):
        x, y, z = rays[i, 0], rays[i, 1], rays[i, 2]
        if not z >= least_cosine * np.sqrt(x * x + y * y + z * z):
            continue
        if is_fisheye:
            k1, k2, k3, k4 = coefficients[:4]
            sideways = max(np.sqrt(x * x + y * y), 1e-15)
            angle = np.arctan2(sideways, z)
            a2 = angle * angle
            gain = angle * (1 + a2 * (k1 + a2 * (k2 + a2 * (k3 + a2 * k4)))) / sideways
            points[i, 0], points[i, 1] = gain * x, gain * y
        else:
            k1, k2, p1, p2, k3, k4, k5, k6 = coefficients
            x, y = x / z, y / z
            r2 = x * x + y * y
            gain = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)))
            gain += 2 * (p2 * x + p1 * y)
            points[i, 0], points[i, 1] = gain * x + p2 * r2, gain * y + p1 * r2
    return points
