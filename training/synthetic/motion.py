"""Smooth, seeded movements of one hand or two."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from numpy.random import Generator

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import Rig
from hand_pose_ros.geometry.arrays import Array, norm
from training.synthetic.articulation import articulate, turn
from training.synthetic.poses import basic_pose, random_pose
from training.synthetic.scene import PosedHand
from training.synthetic.staging import DISTANCES, PALM_TO_CAMERA
from training.synthetic.subjects import Subject

RATE = 30.0
FASTEST = 1.5
MOST_FRAMES = 100_000

_STOPPING_FRAMES = 12
_PEAK_TIME = 1.0
"""Seconds into the movement at which the wrist is fastest, and two hands cross."""
_POSE_TIME = 0.9
_TURNS = np.radians([28.0, 45.0, 28.0])
_CROSSING_GAP = 1.05
"""In hand lengths, how far behind the first hand the second passes."""


@dataclass(frozen=True, kw_only=True)
class Motion:
    frames: int
    still_frames: int = 0
    """How many of the frames, at the end, show no movement."""
    peak_speed: float = 0.3
    """Of the wrist, in metres a second."""
    two_hands: bool = False

    def __post_init__(self) -> None:
        for name, value, low, high in (
            ("frames", self.frames, 1, MOST_FRAMES),
            ("still frames", self.still_frames, 0, self.frames),
            ("peak speed", self.peak_speed, 0, FASTEST),
        ):
            if not low <= value <= high:
                raise InputError(f"{name} must be from {low} to {high}, got {value}")

    def perform(self, rng: Generator, hand: PosedHand, rig: Rig) -> list[tuple[PosedHand, ...]]:
        """The hands in each frame, sweeping the middle of the rig's view while changing pose."""
        camera, length = rig.eyes[0].camera, hand.subject.hand_length
        distance = np.clip(camera.fy * length / (0.38 * camera.height), 0.25, DISTANCES[1])
        reach = distance * np.array([0.24, 0.08, 0.14])
        paces = rng.uniform((0.9, 1.2, 0.5), (1.1, 1.7, 0.8)) * rng.choice([-1, 1], 3)
        paces *= self.peak_speed / norm(reach * paces)
        times = self._times()
        sweep = reach * np.sin(paces * (times[:, None] - _PEAK_TIME))
        middle = rig.eyes[-1].origin / 2 + (0, 0.42 * length, distance)
        pitch, yaw, roll = (_TURNS * np.sin(rng.uniform(0.6, 1.5, 3) * times[:, None])).T

        def track(hand: PosedHand, sign: int, behind: float) -> Iterator[PosedHand]:
            positions = middle + sweep * (sign, 1, 1) + (0, 0, behind)
            rotations = turn(2, sign * roll) @ turn(0, pitch) @ turn(1, sign * yaw) @ PALM_TO_CAMERA
            poses = _finger_poses(rng, hand.subject, times / _POSE_TIME)
            # The wrist takes up half of the hand's turn, and the elbow stays behind the hand.
            bends = np.column_stack([0.5 * pitch - 0.3, np.zeros_like(pitch)])
            for position, rotation, angles, bend in zip(
                positions, rotations, poses, bends, strict=True
            ):
                yield replace(
                    hand,
                    position=position,
                    rotation=rotation,
                    angles=angles,
                    wrist_bend=tuple(bend),
                )

        tracks = [track(hand, 1, 0.0)]
        if self.two_hands:
            tracks.append(track(hand.other(), -1, _CROSSING_GAP * length))
        return list(zip(*tracks, strict=True))

    def _times(self) -> Array:
        """The movement's own clock, which slows to a halt before the still frames."""
        pace = np.ones(self.frames)
        if self.still_frames:
            moving = self.frames - self.still_frames
            pace = _eased(np.clip((moving - np.arange(self.frames)) / _STOPPING_FRAMES, 0, 1))
        return (pace.cumsum() - pace[0]) / RATE


def _eased(progress: Array) -> Array:
    return progress * progress * (3 - 2 * progress)


def _finger_poses(rng: Generator, subject: Subject, steps: Array) -> Array:
    """Angles that pass through a new pose at each whole step."""
    whole = steps.astype(int)
    keys = np.array(list(islice(_key_poses(rng, subject), whole[-1] + 2)))
    return keys[whole] + _eased(steps - whole)[:, None, None] * (keys[whole + 1] - keys[whole])


def _key_poses(rng: Generator, subject: Subject) -> Iterator[Array]:
    """An open hand, then poses that the fingers reach without passing through each other."""
    pose = basic_pose(subject, "open")
    yield pose
    while True:
        wanted = random_pose(rng, subject)
        if not any(articulate(subject, a).collides for a in np.linspace(pose, wanted, 16)):
            yield (pose := wanted)
