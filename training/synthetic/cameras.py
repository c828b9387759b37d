"""Random stereo rigs, and windows cut from them."""

from dataclasses import replace
from enum import StrEnum
from functools import cache

import numpy as np
from numpy.random import Generator

from hand_pose_ros.geometry import Camera, Lens, Rig
from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.geometry.rig import Eye
from training.synthetic.articulation import turn

BASELINES = (0.02, 0.15)


class Kind(StrEnum):
    COLOUR = "colour"
    GREY = "grey"
    INFRARED = "infrared"
    """Lit by a lamp at the camera, so that the background is dark."""
    DOTS = "dots"
    """Infrared with a projector's dots."""

    @property
    def is_infrared(self) -> bool:
        return self in (Kind.INFRARED, Kind.DOTS)


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def random_rig(rng: Generator, kind: Kind) -> Rig:
    """A rectified pair, or a raw one with distortion and eyes that are not quite parallel."""
    width, height = [(640, 480), (848, 480), (1280, 720)][rng.choice(3, p=[0.6, 0.2, 0.2])]
    baseline = (log_uniform(rng, *BASELINES) + rng.uniform(*BASELINES)) / 2
    is_fisheye = rng.random() < (0.35 if kind is Kind.INFRARED else 0.08)
    focal = width * (log_uniform(rng, 0.32, 0.5) if is_fisheye else log_uniform(rng, 0.48, 1.35))
    if not is_fisheye and rng.random() < 0.5:
        return rectified_rig(width, height, focal=focal, baseline=baseline)

    def camera() -> Camera:
        f = focal * rng.normal(1, 0.01)
        cx, cy = rng.normal((width / 2, height / 2), 8).tolist()
        return Camera(width=width, height=height, fx=f, fy=f, cx=cx, cy=cy, lens=lens)

    lens = _lens(is_fisheye, int(rng.integers(8)))
    toe_in = rng.uniform(0, 0.2) if rng.random() < 0.15 else 0.0
    pitch, yaw, roll = rng.normal(0, 0.012, 3)
    return Rig.stereo(
        camera(),
        camera(),
        right_origin=baseline * np.array([1.0, *rng.normal(0, 0.01, 2)]),
        left_from_right=turn(0, pitch) @ turn(1, yaw - toe_in) @ turn(2, roll),
    )


def rectified_rig(width: int, height: int, *, focal: float, baseline: float) -> Rig:
    cx, cy = (width - 1) / 2, (height - 1) / 2
    camera = Camera(width=width, height=height, fx=focal, fy=focal, cx=cx, cy=cy)
    origin = np.array([baseline, 0.0, 0.0])
    return Rig.stereo(camera, camera, right_origin=origin, left_from_right=np.eye(3))


@cache
def _lens(is_fisheye: bool, number: int) -> Lens:
    """One of a few lenses, which are kept because each tabulates its profile."""
    if is_fisheye:
        return Lens("equidistant", (0.008 * (number - 4), 0.0, 0.0, 0.0))
    k1 = 0.06 - 0.045 * number
    return Lens("plumb_bob", (k1, 0.01 + k1 * k1, 0.0, 0.0, 0.0))


def window(eye: Eye, corner: Array, size: Array) -> Eye:
    """The eye that sees `size` pixels of this one's image, from `corner` on."""
    (left, top), (width, height), camera = corner.tolist(), size.tolist(), eye.camera
    cut = replace(camera, width=width, height=height, cx=camera.cx - left, cy=camera.cy - top)
    return replace(eye, camera=cut)
