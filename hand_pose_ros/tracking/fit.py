"""Fits the jointed skeleton to sightings, by robust Levenberg-Marquardt."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from hand_pose_ros.geometry import Side
from hand_pose_ros.geometry.arrays import Array, cross, unit
from hand_pose_ros.geometry.kinematics import (
    ANGLES,
    LOWER_LIMITS,
    PARAMETER_COUNT,
    POSE_SIZE,
    SHAPE,
    UPPER_LIMITS,
    Skeleton,
)
from hand_pose_ros.geometry.skeleton import (
    FINGER_JOINTS,
    JOINT_COUNT,
    MIDDLE_KNUCKLE,
    TYPICAL_HAND_LENGTH,
    WRIST,
)
from hand_pose_ros.tracking.priors import (
    ANGLE_INFORMATION,
    LENGTH_INFORMATION,
    RELAXED_ANGLES,
    ShapeBelief,
)
from hand_pose_ros.tracking.sighting import Sighting

_SETTLED_COST = 0.5
"""A step that promises less than this, in squared sigmas, is the last."""
_POSE = slice(POSE_SIZE)
_ANGLE_INDICES = np.arange(PARAMETER_COUNT)[ANGLES]
_HOLD = 1e9
"""The information that keeps a parameter where it is."""
_CONDITIONING = np.diag(np.r_[[1e-2] * 6, np.zeros(PARAMETER_COUNT - 6)])


@dataclass(frozen=True, eq=False)
class Fit:
    skeleton: Skeleton
    information: Array
    """The inverse covariance of all parameters."""
    cost: float
    """In squared sigmas."""

    @cached_property
    def covariance(self) -> Array:
        return np.linalg.inv(self.information)

    @property
    def shape_information(self) -> Array:
        return np.linalg.inv(self.covariance[SHAPE, SHAPE])

    @property
    def joint_sigma(self) -> Array:
        """(21,) root mean square position errors."""
        jacobian = self.skeleton.jacobian.reshape(-1, PARAMETER_COUNT)
        variances = ((jacobian @ self.covariance) * jacobian).reshape(JOINT_COUNT, -1).sum(axis=1)
        return np.sqrt(variances)


@dataclass(frozen=True, kw_only=True, eq=False)
class Expectation:
    """Where earlier frames put the hand."""

    skeleton: Skeleton
    pose_sigma: Array


def rough_skeleton(side: Side, points: Array, shape: Array) -> Skeleton:
    """A skeleton near enough to 21 points for the fit to start from."""
    z = unit(points[WRIST] - points[MIDDLE_KNUCKLE])
    mirror = 1 if side is Side.RIGHT else -1
    across = mirror * (points[FINGER_JOINTS[4, 0]] - points[FINGER_JOINTS[1, 0]])
    y = unit(cross(z, across))
    rig_from_wrist = np.stack([cross(y, z), y, z], axis=1)

    bones = np.diff(points[FINGER_JOINTS[1:]], axis=1) @ rig_from_wrist
    pitches = np.arctan2(-bones[..., 1], -bones[..., 2])
    bends = (np.diff(pitches, axis=1, prepend=0) + np.pi / 2) % (2 * np.pi) - np.pi / 2
    angles = RELAXED_ANGLES.copy()
    angles[1:, [1, 3, 4]] = bends
    angles = angles.clip(LOWER_LIMITS, UPPER_LIMITS)
    return Skeleton(side, points[WRIST], rig_from_wrist, angles, shape.reshape(5, 6))


def fit_skeleton(
    start: Skeleton,
    sightings: Sequence[Sighting],
    *,
    shape: ShapeBelief,
    expectation: Expectation | None = None,
    iterations: int = 6,
) -> Fit:
    """The most probable skeleton near `start`."""
    prior = _CONDITIONING.copy()
    prior[ANGLES, ANGLES] = ANGLE_INFORMATION
    prior[SHAPE, SHAPE] = shape.information
    if len(sightings) == 1 and not sightings[0].has_scale:
        # One eye cannot tell a larger hand from a nearer one.
        prior[SHAPE, SHAPE] += _HOLD * LENGTH_INFORMATION
    motion = np.zeros(PARAMETER_COUNT)
    if expectation:
        motion[_POSE] = expectation.pose_sigma**-2
    prior_and_motion = prior + np.diag(motion)
    rows = np.empty((len(sightings), 4 * JOINT_COUNT, PARAMETER_COUNT))
    errors = np.empty(rows.shape[:2])

    def linearise(skeleton: Skeleton) -> tuple[Fit, Array]:
        cost = sum(map(Sighting.linearise, sightings, [skeleton] * len(rows), rows, errors))
        offset = np.zeros(PARAMETER_COUNT)
        offset[ANGLES] = (skeleton.angles - RELAXED_ANGLES).ravel()
        offset[SHAPE] = skeleton.shape.ravel() - shape.mean
        gradient = prior @ offset
        cost += offset @ gradient
        if expectation:
            moved = skeleton.pose_step_from(expectation.skeleton)
            pull = motion[_POSE] * moved
            gradient[_POSE] += pull
            cost += moved @ pull
        stacked = rows.reshape(-1, PARAMETER_COUNT)
        fit = Fit(skeleton, stacked.T @ stacked + prior_and_motion, cost)
        return fit, gradient + errors.ravel() @ stacked

    best, gradient = linearise(start)
    damping = 1e-4
    for _ in range(iterations):
        step = _damped_step(best, gradient, damping)
        candidate = best.skeleton.stepped(step)
        if -step @ gradient < _SETTLED_COST:
            return Fit(candidate, best.information, best.cost)
        fit, new_gradient = linearise(candidate)
        if fit.cost < best.cost:
            best, gradient, damping = fit, new_gradient, damping / 4
        else:
            damping = max(damping * 10, 1e-2)
    return best


def compile_fit() -> None:
    """Run the fit once, so that the first hand does not wait a second for its compiled parts."""
    shape = ShapeBelief(TYPICAL_HAND_LENGTH)
    start = Skeleton(Side.LEFT, np.ones(3), np.eye(3), RELAXED_ANGLES, shape.mean.reshape(5, 6))
    ones = np.ones(JOINT_COUNT)
    sighting = Sighting(
        origin=np.zeros(3),
        rays=unit(start.joints),
        ray_sigma=ones,
        log_ranges=ones,
        range_sigma=ones,
        has_scale=True,
    )
    fit_skeleton(start, [sighting], shape=shape, iterations=1)


def _damped_step(fit: Fit, gradient: Array, damping: float) -> Array:
    angles, slope = fit.skeleton.angles.ravel(), gradient[ANGLES]
    at_limit = np.where(slope > 0, angles <= LOWER_LIMITS.ravel(), angles >= UPPER_LIMITS.ravel())
    matrix = fit.information.copy()
    diagonal = matrix.reshape(-1)[:: PARAMETER_COUNT + 1]
    diagonal[_POSE] *= 1 + damping
    diagonal[_ANGLE_INDICES[at_limit]] += _HOLD
    return lapack.dposv(matrix.T, -gradient, overwrite_a=True)[1]
