"""Lights, and how much of each reaches a vertex past the hand's spheres."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from hand_pose_ros.geometry import Rig
from hand_pose_ros.geometry.arrays import Array, norm, unit
from training.synthetic.cameras import Kind, log_uniform


@dataclass(frozen=True, kw_only=True, eq=False)
class Lighting:
    """Strengths are linear BGR, with the exposure in them; directions point to the light."""

    ambient: Array
    sky: Array
    """Ambient light is stronger from this direction, by the vector's length."""
    key: Array
    key_direction: Array
    softness: float
    """The key light's angular radius."""
    fill: Array
    fill_direction: Array
    wrap: Array
    """How far light scatters under the skin past a shadow's edge."""
    lamp_position: Array
    lamp: float
    """The flood of the lamp at the camera, one metre away."""
    dots: float
    """The same for its dots."""
    dot_pitch: float
    """Radians from dot to dot."""
    backdrop: Array
    """The light on the backdrop, whose picture has its own shading."""

    def at(self, points: Array, normals: Array, spheres: Array) -> Array:
        """(n, 5): the diffuse light in BGR, the share of the key light, and the dots' strength."""
        points, normals = points.astype(np.float32), normals.astype(np.float32)
        to_lamp = self.lamp_position - points
        lamp_range = norm(to_lamp)
        occlusion = _Occlusion(points, normals, spheres.astype(np.float32))
        openness = occlusion.openness()
        sunlit = occlusion.lit(self.key_direction, self.softness)
        lamplit = np.maximum((normals * to_lamp).sum(axis=1), 0) / lamp_range**3
        if self.dots:
            lamplit *= occlusion.lit(unit(self.lamp_position - spheres[0, :3]), 0.01)

        wrap = self.wrap[:, None]
        key = np.maximum(normals @ self.key_direction + wrap, 0) / (1 + wrap) * sunlit
        fill = np.maximum(normals @ self.fill_direction + 0.3, 0) / 1.3 * openness
        # Light that bounces between fingers is reddened, as is that which scatters in them.
        ambient = (1 + normals @ self.sky) * (openness + wrap * (1 - openness))
        diffuse = self.ambient[:, None] * ambient + self.key[:, None] * key
        diffuse += self.fill[:, None] * fill + self.lamp * lamplit * (0.5 + 0.5 * openness)
        return np.column_stack([diffuse.T, sunlit, self.dots * lamplit])


class _Occlusion:
    """Every sphere against every vertex. A sphere below a vertex's horizon hides nothing."""

    def __init__(self, points: Array, normals: Array, spheres: Array) -> None:
        self.points, self.centres = points - spheres[0, :3], spheres[:, :3] - spheres[0, :3]
        self.radii = spheres[:, 3:]
        self.squared = (self.centres**2).sum(axis=1)[:, None] - 2 * self.centres @ self.points.T
        self.squared += (self.points**2).sum(axis=1) + 1e-7
        heights = self.centres @ normals.T - (self.points * normals).sum(axis=1)
        self.heights = np.maximum(heights, 0)

    def openness(self) -> Array:
        squared = np.maximum(self.squared, self.radii**2)
        hidden = (self.heights * self.radii**2 / (squared * np.sqrt(squared))).sum(axis=0)
        return np.exp(-0.9 * hidden)

    def lit(self, direction: Array, softness: float) -> Array:
        direction = direction.astype(np.float32)
        along = (self.centres @ direction)[:, None] - self.points @ direction
        miss = np.sqrt(np.abs(self.squared - along * along)) - self.radii
        shade = 0.5 - miss / (np.abs(along) * (2 * softness) + 0.004)
        return 1 - (shade * ((along > 0) & (self.heights > 0))).max(axis=0).clip(0, 1)


def random_lighting(
    rng: Generator, kind: Kind, rig: Rig, *, hand_position: Array, reflectance: float, gentle: bool
) -> Lighting:
    """Light from anywhere, exposed roughly for a hand of that reflectance at that place.

    Gentle light is well exposed and leaves no shadow black.
    """

    def tinted(strength: float) -> Array:
        warmth = rng.normal(0, 0.14) * np.array([-1.0, 0.0, 0.8])
        return strength * cast * np.exp(warmth)

    to_camera = -unit(hand_position)
    cast = np.exp(rng.normal(0, 0.1) * np.array([-1.0, 0.0, 0.8]) + rng.normal(0, 0.03, 3))
    key_direction = unit(rng.normal(size=3) + 0.8 * to_camera + (0, -0.6, 0))
    ambient, key, fill = rng.dirichlet((1.3, 2.4, 0.9)) + np.array([0.3 if gentle else 0.05, 0, 0])
    lamp = rng.uniform(0, 0.6) * (rng.random() < 0.12)
    dots = 0.0
    if kind is Kind.INFRARED:
        lamp = log_uniform(rng, 4, 100)
    elif kind is Kind.DOTS:
        lamp, dots = log_uniform(rng, 0.05, 1.5), log_uniform(rng, 1, 10)
    facing = ambient + key * max(0.35, key_direction @ to_camera) + 0.4 * fill + lamp + 0.3 * dots
    brightness = log_uniform(rng, 0.32, 0.96)
    if rng.random() < 0.1:
        brightness *= log_uniform(rng, 0.2, 2.0)
    exposure = (0.7 if gentle else brightness) / reflectance**0.65 / facing
    metre = exposure * float(hand_position @ hand_position)
    return Lighting(
        ambient=tinted(exposure * ambient),
        sky=unit(rng.normal(size=3) + np.array([0, -1, 0])) * rng.uniform(0.2, 0.85),
        key=tinted(exposure * key),
        key_direction=key_direction,
        softness=log_uniform(rng, 0.04, 0.5),
        fill=tinted(exposure * fill),
        fill_direction=unit(rng.normal(size=3)),
        wrap=rng.uniform(0, 0.4) * np.array([0.5, 0.65, 1.0]),
        lamp_position=rig.eyes[-1].origin * rng.uniform(0.2, 0.8) + (0, rng.normal(0, 0.006), 0),
        lamp=lamp * metre,
        dots=dots * metre,
        dot_pitch=rng.uniform(5, 14) / rig.eyes[0].camera.fx,
        backdrop=tinted(log_uniform(rng, 0.35, 1.4) / (1 + lamp + 0.15 * dots)),
    )
