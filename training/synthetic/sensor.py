"""What optics, sensor and codec do to a perfect picture. None of it moves an edge."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import cv2
import numpy as np
from numpy.random import Generator

from hand_pose_ros.geometry.arrays import Array, Image
from training.synthetic.cameras import Kind, log_uniform

_NOISE_SIZE = 1536
_NOISE_UNIT = 32


@dataclass(frozen=True, kw_only=True, eq=False)
class Sensor:
    """One eye's flaws. The defaults are none."""

    colour: bool = True
    gains: Array | float = 1.0
    gamma: float = 2.2
    black: float = 0.0
    blur: float = 0.0
    smear: tuple[float, float] = (0.0, 0.0)
    """Pixels that the picture moves during the exposure."""
    sharpening: float = 0.0
    noise: float = 0.0
    """In grey levels."""
    grain_size: float = 0.0
    jpeg_quality: int | None = None
    row_error: float = 0.0
    """Pixels by which the picture lies below where its calibration says. The renderer does this."""

    def mild(self) -> Self:
        """This sensor in focus, calibrated and held still, and with its own codec off."""
        tamed = replace(self, blur=min(self.blur, 0.7), noise=min(self.noise, 3.0))
        return replace(tamed, smear=(0.0, 0.0), jpeg_quality=None, row_error=0.0)

    def capture(self, rng: Generator, rendered: Image) -> Image:
        """The image for a BGRA rendering, which holds the square root of the light."""
        image = cv2.cvtColor(rendered, cv2.COLOR_BGRA2BGR if self.colour else cv2.COLOR_BGRA2GRAY)
        if self.blur:
            image = cv2.GaussianBlur(image, (0, 0), self.blur)
        if any(self.smear):
            image = cv2.filter2D(image, -1, _streak(*self.smear))
        light = np.linspace(0, 1, 256)[:, None, None] ** 2 * self.gains
        levels = self.black + (255 - self.black) * light.clip(0, 1) ** (1 / self.gamma)
        image = cv2.LUT(image, levels.round().astype(np.uint8))
        if self.noise:
            height, width = image.shape[:2]
            field = _noise(self.colour, self.grain_size, max(_NOISE_SIZE, 2 * width, 2 * height))
            top, left = rng.integers(len(field) // 2, size=2)
            patch, strength = (
                field[top : top + height, left : left + width],
                self.noise / _NOISE_UNIT,
            )
            image = cv2.addWeighted(image, 1, patch, strength, -128 * strength)
        if self.sharpening:
            soft = cv2.GaussianBlur(image, (5, 5), 1.1)
            image = cv2.addWeighted(image, 1 + self.sharpening, soft, -self.sharpening, 0)
        if self.jpeg_quality:
            _, coded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, self.jpeg_quality])
            image = np.asarray(cv2.imdecode(coded, cv2.IMREAD_UNCHANGED))
        return image


def random_sensors(rng: Generator, kind: Kind) -> tuple[Sensor, Sensor]:
    """Two of one make, which differ in exposure, focus and colour balance."""
    colour = kind is Kind.COLOUR
    gamma = rng.uniform(1.3, 2.4) if kind.is_infrared else rng.uniform(1.7, 2.5)
    black = rng.uniform(0, 18) * (rng.random() < 0.5)
    blur = log_uniform(rng, 0.35, 1.4) * (rng.random() < 0.75)
    smear = rng.normal(0, 2.5, 2) * (rng.random() < 0.15)
    sharpening = rng.uniform(0.2, 1.0) * (rng.random() < 0.25)
    noise, grain_size = log_uniform(rng, 0.6, 7), 0.7 * int(rng.integers(2))
    jpeg_quality = int(rng.integers(35, 96)) if rng.random() < 0.45 else None
    mismatch = rng.choice([0.02, 0.08, 0.2])

    def sensor(row_error: float) -> Sensor:
        balance = rng.normal(0, mismatch / 4, 3) if colour else 0.0
        return Sensor(
            colour=colour,
            gains=np.exp(rng.normal(0, mismatch) + balance),
            gamma=gamma,
            black=black,
            blur=blur * np.exp(rng.normal(0, mismatch)),
            smear=tuple(smear),
            sharpening=sharpening,
            noise=noise,
            grain_size=grain_size,
            jpeg_quality=jpeg_quality,
            row_error=row_error,
        )

    return sensor(0.0), sensor(rng.normal(0, 0.5) * (rng.random() < 0.35))


def _streak(dx: float, dy: float) -> Array:
    """A line through the kernel's centre, symmetric so that it shifts nothing."""
    reach = int(max(abs(dx), abs(dy)) / 2) + 1
    ticks, times = np.arange(-reach, reach + 1), np.linspace(-0.5, 0.5, 4 * reach + 1)[:, None]
    rows, columns = (np.maximum(1 - np.abs(ticks - times * d), 0) for d in (dy, dx))
    return rows.T @ columns / len(times)


@cache
def _noise(colour: bool, grain_size: float, size: int) -> Image:
    """A large field of noise around 128: cutting a piece is far quicker than drawing one."""
    rng = np.random.default_rng(0)
    field: Array = rng.standard_normal((size, size), np.float32)
    if colour:
        field = field[..., None] + 0.7 * rng.standard_normal((size, size, 3), np.float32)
    if grain_size:
        field = cv2.GaussianBlur(field, (0, 0), grain_size)
    return (128.5 + field * (_NOISE_UNIT / field.std())).clip(0, 255).astype(np.uint8)
