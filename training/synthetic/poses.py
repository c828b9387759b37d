"""Finger poses: sixteen basic ones, the moves between them, pinches, grasps and free ones."""

import numpy as np
from numpy.random import Generator

from hand_pose_ros.geometry.arrays import Array
from training.synthetic.articulation import articulate, bone_axes, finger_joints
from training.synthetic.subjects import Subject

_LOWEST = np.radians([[-32, -5, -12, -25], *[[-28, -25, -6, -10]] * 4])
_HIGHEST = np.radians([[32, 58, 60, 80], *[[28, 92, 108, 80]] * 4])
_FAN = np.radians([11.0, 1.0, -9.0, -21.0])

_FINGERS = {
    "|": (0, 3, 2),  # straight
    "o": (76, 95, 46),  # curled into the palm
    ")": (42, 52, 28),  # rounded, to meet the thumb
    "(": (18, 24, 12),  # relaxed
    "r": (0, 68, 48),  # clawed
}
_THUMBS = {"out": (22, 8, 0, -8), "in": (-10, 14, 12, 8), "opposed": (-5, 45, 12, 18)}

BASIC_POSES: dict[str, tuple[str, float, str | int]] = {
    # Index to little finger; how far they fan out; the thumb's pose, or the finger that it touches.
    "open": ("||||", 1.0, "out"),
    "flat": ("||||", 0.0, "in"),
    "fist": ("oooo", 0.0, 2),
    "one": ("|ooo", 0.3, 2),
    "two": ("||oo", 1.3, 3),
    "three": ("|||o", 1.0, 4),
    "four": ("||||", 0.8, "opposed"),
    "thumb up": ("oooo", 0.0, "out"),
    "corner": ("|ooo", 0.3, "out"),
    "thumb and two": ("||oo", 1.2, "out"),
    "call": ("ooo|", 1.0, "out"),
    "horns": ("|oo|", 0.8, 2),
    "little": ("ooo|", 0.8, 2),
    "pinch": (")(((", 0.7, 1),
    "claw": ("rrrr", 0.9, "out"),
    "cup": ("((((", 0.2, "opposed"),
}


def basic_pose(subject: Subject, name: str) -> Array:
    """One of `BASIC_POSES`, fitted to this hand."""
    fingers, fan, thumb = BASIC_POSES[name]
    angles = np.zeros((5, 4))
    angles[1:, 1:] = np.radians([_FINGERS[finger] for finger in fingers])
    angles[1:, 0] = _fanned(angles, fan)
    if isinstance(thumb, str):
        angles[0] = np.radians(_THUMBS[thumb])
        return angles
    if fingers[thumb - 1] != "o":
        return _pinched(subject, angles, thumb, gap=0.0)
    hand = articulate(subject, angles)
    middle_bone = hand.joints[4 * thumb + 2 : 4 * thumb + 4].mean(axis=0)
    clearance = 1.25 * (subject.radii[2] + subject.radii[3 * thumb + 1])
    return _reaching(subject, angles, middle_bone + clearance * hand.axes[thumb, 1, :, 1])


def random_pose(rng: Generator, subject: Subject) -> Array:
    """Angles of any family, in which no finger passes through another."""
    draw = list(_FAMILIES)[rng.choice(len(_FAMILIES), p=list(_FAMILIES.values()))]
    while True:
        ideal = draw(rng, subject)
        for _ in range(3):
            angles = np.clip(ideal + rng.normal(size=(5, 4)) * _WOBBLE, _LOWEST, _HIGHEST)
            if not articulate(subject, angles).collides:
                return angles


def _basic(rng: Generator, subject: Subject) -> Array:
    return basic_pose(subject, list(BASIC_POSES)[rng.integers(len(BASIC_POSES))])


def _between(rng: Generator, subject: Subject) -> Array:
    progress = np.clip(rng.uniform() + rng.normal(0, 0.12, (5, 1)), 0, 1)
    return progress * _basic(rng, subject) + (1 - progress) * _basic(rng, subject)


def _curled(rng: Generator, curls: Array) -> Array:
    """Fingers curled from 0, straight, to 1, a fist, with the thumb anywhere."""
    angles = np.empty((5, 4))
    angles[0] = _LOWEST[0] + rng.beta(1.7, (1.5, 2.0, 2.4, 2.4)) * (_HIGHEST[0] - _LOWEST[0])
    knuckles = curls * rng.uniform(0.5, 1.15) + rng.normal(0, 0.13) + rng.normal(0, 0.07, 4)
    angles[1:, 1] = np.radians(80) * knuckles
    angles[1:, 2] = np.radians(100) * np.clip(curls * rng.uniform(0.6, 1.2), 0, 1)
    angles[1:, 3] = angles[1:, 2] * rng.uniform(0.35, 0.8)
    angles[1:, 0] = _fanned(angles, rng.uniform(0, 1.3))
    return angles


def _relaxed(rng: Generator, subject: Subject) -> Array:
    return _curled(rng, rng.uniform(0, 0.4) + rng.normal(0.02, 0.04) * np.arange(4))


def _free(rng: Generator, subject: Subject) -> Array:
    curls = rng.beta(0.6, 0.8, 4)
    # Shared tendons pull neighbours along.
    return _curled(rng, np.convolve(np.pad(curls, 1, "edge"), [0.12, 0.76, 0.12], "valid"))


def _grasp(rng: Generator, subject: Subject) -> Array:
    angles = _curled(rng, rng.uniform(0.3, 0.75) + rng.normal(0.02, 0.04) * np.arange(4))
    angles[0] = np.radians(_THUMBS["opposed"]) + rng.normal(0, 0.15, 4)
    return angles


def _pinch(rng: Generator, subject: Subject) -> Array:
    angles = _curled(rng, rng.uniform(0, 1) + rng.normal(0, 0.07, 4))
    finger = int(rng.choice([1, 2, 3, 4], p=[0.7, 0.16, 0.08, 0.06]))
    gap = max(0.0, rng.uniform(-0.025, 0.05))
    angles[finger, 1:] = np.radians(_FINGERS[")"]) * (1 - 9 * gap) + rng.normal(0, 0.15, 3)
    return _pinched(subject, angles, finger, gap=gap)


def _fanned(angles: Array, fan: float) -> Array:
    """Spreads of the four fingers; a bent knuckle cannot spread."""
    return fan * _FAN * np.cos(np.clip(angles[1:, 1], 0, 1.5)) ** 2


def _pinched(subject: Subject, angles: Array, finger: int, *, gap: float) -> Array:
    hand = articulate(subject, angles)
    away = -hand.axes[finger, 2] @ (0.0, 0.87, 0.5)
    distance = 1.08 * (subject.radii[2] + subject.radii[3 * finger + 2]) + gap
    return _reaching(subject, angles, hand.joints[4 * finger + 4] + distance * away)


def _reaching(subject: Subject, angles: Array, target: Array) -> Array:
    """The pose with its thumb's tip as near to `target` as it goes, by damped least squares."""
    step, damping = 1e-3, 1e-4
    nudges = np.zeros((5, 5, 4))
    nudges[1:, 0] = step * np.eye(4)
    angles = angles.copy()
    angles[0] = np.radians((-5, 38, 22, 25))
    for _ in range(4):
        tips = finger_joints(subject, bone_axes(angles + nudges))[:, 0, 2]
        slopes = (tips[1:] - tips[0]) / step
        move = slopes @ np.linalg.solve(slopes.T @ slopes + damping * np.eye(3), target - tips[0])
        angles[0] = np.clip(angles[0] + move, _LOWEST[0], _HIGHEST[0])
    return angles


_FAMILIES = {_basic: 0.17, _between: 0.17, _relaxed: 0.2, _pinch: 0.16, _grasp: 0.12, _free: 0.18}
_WOBBLE = np.radians([2.0, 4.0, 4.0, 4.0])
