"""What a hand looks like and wears. Colours are linear BGR reflectances."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from hand_pose_ros.geometry.arrays import Array
from training.synthetic.textures import MARKING_COUNT

NOWHERE = 9.0
"""A distance up the arm that no arm reaches."""

_PALEST, _DARKEST = np.log([0.46, 0.54, 0.72]), np.log([0.022, 0.04, 0.085])


@dataclass(frozen=True, kw_only=True, eq=False)
class Look:
    back: Array
    palm: Array
    nails: Array
    markings: int
    """Which drawing of creases and nails."""
    creases: float
    flush: float
    grain: Array
    """The strengths of blotches, mottling, pores and freckles."""
    grain_place: Array
    """The grain's offset in u and v, and its scale."""
    gloss: float
    shininess: float
    padding: float
    """A glove's thickness."""
    sleeve: Array
    cuff: float
    """Metres up the arm at which the sleeve begins."""
    band: Array
    band_span: tuple[float, float]
    """From where to where up the arm a watch or strap goes."""


def skin_colour(rng: Generator, darkness: float) -> Array:
    tint = rng.normal(0, (0.1, 0.04, 0.03))
    return np.exp(_PALEST + (_DARKEST - _PALEST) * darkness ** np.array([0.95, 1.1, 1.3]) + tint)


def any_colour(rng: Generator) -> Array:
    saturation = rng.choice([0.08, 0.35, 0.9])
    return np.exp(rng.uniform(-3.8, -0.2) + rng.normal(0, saturation, 3)).clip(0.01, 0.9)


def random_look(rng: Generator, *, infrared: bool, glove: bool) -> Look:
    darkness = rng.beta(1.0, 1.5)
    # Melanin absorbs little in the near infrared, where creases fade too.
    back = skin_colour(rng, darkness * (0.25 if infrared else 1.0))
    palm = back ** (1 - darkness * rng.uniform(0.2, 0.5)) * (1.0, 0.97, 1.02)
    nails = palm ** rng.uniform(0.6, 1.0) * (1.0, 0.92, 1.0)
    if rng.random() < 0.08:
        nails = any_colour(rng)
    detail = rng.choice([0.08, 0.6, 1.0], p=[0.25, 0.3, 0.45]) * (0.5 if infrared else 1.0)
    if detail < 0.1 and rng.random() < 0.7:
        nails = palm = back
    cuff = rng.uniform(0.005, 0.16) if rng.random() < 0.45 else rng.uniform(0.2, 0.35)
    band_start = rng.uniform(0.005, 0.03) if rng.random() < 0.15 else NOWHERE
    if glove:
        back = nails = any_colour(rng) ** 0.7
        palm = back if rng.random() < 0.7 else any_colour(rng)
    return Look(
        back=back,
        palm=palm,
        nails=nails,
        markings=int(rng.integers(MARKING_COUNT)),
        creases=detail * rng.uniform(0.25, 0.75) * (0.3 if glove else 1.0),
        flush=0.0 if glove else detail * rng.uniform(0, 0.45),
        grain=detail * rng.uniform(0, (0.5, 0.35, 0.4, 0.6)) * (1, 1, 1, rng.random() < 0.3),
        grain_place=rng.uniform((0, 0, 0.5), (1, 1, 1.2)),
        gloss=rng.uniform(0.1, 1) ** 2 * 0.22,
        shininess=float(np.exp(rng.uniform(2, 4))),
        padding=rng.uniform(0.0002, 0.0018) if glove else 0.0,
        sleeve=any_colour(rng),
        cuff=min(cuff, rng.uniform(0.02, 0.07)) if glove else cuff,
        band=any_colour(rng),
        band_span=(band_start, band_start + rng.uniform(0.008, 0.03)),
    )
