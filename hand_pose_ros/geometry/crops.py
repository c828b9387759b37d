"""Virtual pinhole cameras aimed at a hand. Lens, focal length and resolution end here."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from hand_pose_ros.geometry.arrays import Array, Image, cross, homogeneous, norm, unit
from hand_pose_ros.geometry.rig import Eye, Rig
from hand_pose_ros.geometry.sampling import resample


@dataclass(frozen=True, eq=False)
class Crop:
    """A square image that shares its centre of projection with one eye."""

    eye: Eye
    pixel_from_ray: Array
    """Homography from directions in the rig's frame to crop pixels."""
    size: int
    """Pixels along each side, a multiple of eight."""

    @classmethod
    def aimed(cls, eye: Eye, *, forward: Array, up: Array, span: float, size: int) -> Self:
        """Look along `forward`, with `up` at the top, at a square `span` wide at unit distance."""
        z = unit(forward)
        x = unit(cross(z, up))
        focal, centre = size / span, (size - 1) / 2
        return cls(
            eye, np.array([focal * x + centre * z, focal * cross(z, x) + centre * z, z]), size
        )

    @cached_property
    def ray_from_pixel(self) -> Array:
        return cv2.invert(self.pixel_from_ray)[1]

    @property
    def pixel_angle(self) -> float:
        """Radians between rows, on the optical axis."""
        return float(norm(self.ray_from_pixel[:, 1]))

    def project(self, points: Array) -> Array:
        """Crop pixels (..., 2) of points (..., 3) in the rig's frame."""
        projected = (points - self.eye.origin) @ self.pixel_from_ray.T
        return projected[..., :2] / projected[..., 2:]

    def rays(self, pixels: Array) -> Array:
        """Unit rays in the rig's frame through crop pixels."""
        return unit(homogeneous(pixels) @ self.ray_from_pixel.T)

    def sample(self, image: Image, *, grey: bool = False) -> Image:
        """What this camera sees of its eye's raw image; black beyond the image's edge."""
        rays = self.eye.rig_from_eye.T @ self.ray_from_pixel
        return resample(image, self.eye.camera, ray_from_pixel=rays, size=self.size, grey=grey)


@dataclass(frozen=True, eq=False)
class StereoCrops:
    """A crop from each eye whose rows match exactly, both centred on one point.

    A point's stereo coordinates are its mean column, its row, and its disparity (left column
    less right column), in crop pixels. The centre has zero disparity; nearer points have more.
    """

    rig: Rig
    left: Crop
    right: Crop

    @classmethod
    def aimed(cls, rig: Rig, *, centre: Array, span: float, size: int) -> Self:
        """Look at a square `span` metres wide around `centre`."""
        x = unit(rig.eyes[1].origin)
        y = unit(cross(centre, x))
        z = cross(x, y)
        depth = centre @ z
        fy = size * depth / span
        # A hand far along the baseline would be stretched by the inverse of this cosine.
        fx = fy * depth / norm(centre - rig.eyes[1].origin / 2)
        middle = (size - 1) / 2

        def crop(eye: Eye) -> Crop:
            cx = middle - fx * ((centre - eye.origin) @ x) / depth
            return Crop(eye, np.array([fx * x + cx * z, fy * y + middle * z, z]), size)

        return cls(rig, *map(crop, rig.eyes))

    def encode(self, points: Array) -> Array:
        """Stereo coordinates (..., 3) of points in the rig's frame."""
        left, right = self.left.project(points), self.right.project(points)
        return np.concatenate([(left + right) / 2, (left - right)[..., :1]], axis=-1)

    def decode(self, coordinates: Array) -> Array:
        """Points in the rig's frame for stereo coordinates."""
        middle, half = coordinates[..., :2], coordinates[..., 2:] * (0.5, 0.0)
        return self.rig.triangulate(self.left.rays(middle + half), self.right.rays(middle - half))


def parallax_of(rig: Rig, point: Array) -> float:
    """The angle between the eyes as seen from a point, in radians while that is small."""
    baseline = rig.eyes[1].origin
    towards = point - baseline / 2
    return float(norm(cross(baseline, towards)) / (towards @ towards))
