"""A speed-adaptive Kalman filter over the skeleton's pose."""

from dataclasses import replace

import numpy as np
from scipy.linalg import lapack

from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.geometry.kinematics import POSE_SIZE, Skeleton
from hand_pose_ros.tracking.fit import Expectation, Fit

_POSE, _VELOCITY = slice(POSE_SIZE), slice(POSE_SIZE, None)
_GROUP_OF = np.repeat(np.arange(7), [3, 3, 5, 5, 5, 5, 5])
"""Position, rotation and each finger speed up and calm down separately."""


def _for_each_parameter(position: float, rotation: float, angle: float) -> Array:
    return np.array([position, rotation, *[angle] * 5])[_GROUP_OF]


_TYPICAL_SPEED = _for_each_parameter(0.5, 3.0, 4.0)
_RESTING_ACCELERATION = _for_each_parameter(0.03, 0.3, 0.6)
_AGILITY = _for_each_parameter(10.0, 10.0, 14.0)
"""Acceleration for each unit of speed: how often in a second a motion may change."""
_VELOCITY_LIFETIME = _for_each_parameter(1.0, 0.3, 0.15)
_SURPRISE_GAIN = 1.0


class PoseFilter:
    """Follows one hand at constant velocity, so that steady motion does not lag.

    The filter is as stiff as the hand is slow, and weighs each direction by the fit's own
    covariance: depth, which is seen worst, is smoothed most.
    """

    def __init__(self, fit: Fit, stamp: float) -> None:
        self.skeleton = fit.skeleton
        self.stamp = stamp
        self._velocity = np.zeros(POSE_SIZE)
        self._covariance = np.diag(np.r_[np.zeros(POSE_SIZE), _TYPICAL_SPEED**2])
        self._covariance[_POSE, _POSE] = fit.covariance[_POSE, _POSE]

    def expect(self, stamp: float) -> Expectation:
        """Where the hand should be, loosely enough to allow any real motion."""
        elapsed = stamp - self.stamp
        travel = _VELOCITY_LIFETIME * -np.expm1(-elapsed / _VELOCITY_LIFETIME)
        return Expectation(
            skeleton=self.skeleton.stepped(self._velocity * travel),
            pose_sigma=_TYPICAL_SPEED * 2 * max(elapsed, 1 / 30),
        )

    def update(self, fit: Fit, expected: Skeleton, stamp: float, *, strength: float) -> Skeleton:
        """Take in a fit, given what `expect` said for the same stamp."""
        elapsed = max(stamp - self.stamp, 1e-3)
        surprise = fit.skeleton.pose_step_from(expected)
        noise = fit.covariance[_POSE, _POSE] * max(strength, 1e-3) ** 2
        covariance = self._predicted_covariance(elapsed, surprise, noise)

        gain = lapack.dposv(covariance[_POSE, _POSE] + noise, covariance[_POSE])[1].T
        correction = gain @ surprise
        covariance -= gain @ covariance[_POSE]
        self._covariance = (covariance + covariance.T) / 2
        self._velocity = self._velocity * np.exp(-elapsed / _VELOCITY_LIFETIME)
        self._velocity += correction[_VELOCITY]
        self.skeleton = replace(expected, shape=fit.skeleton.shape).stepped(correction[_POSE])
        self.stamp = stamp
        return self.skeleton if strength else fit.skeleton

    def _predicted_covariance(self, elapsed: float, surprise: Array, noise: Array) -> Array:
        speed = np.sqrt(np.bincount(_GROUP_OF, self._velocity**2))[_GROUP_OF]
        # A step that noise cannot explain is a sudden motion, and must not wait for the speed.
        unexplained = np.maximum(surprise**2 - 4 * noise.diagonal(), 0)
        sudden = np.bincount(_GROUP_OF, unexplained)[_GROUP_OF] * _SURPRISE_GAIN
        # Velocity wanders as a random walk, whose scale is given for a frame at 30 Hz.
        wander = (_RESTING_ACCELERATION + _AGILITY * speed) ** 2 * elapsed / 30
        wander += sudden / elapsed**2

        covariance = self._covariance.copy()
        covariance.reshape(-1)[:: 2 * POSE_SIZE + 1][_VELOCITY] += wander
        covariance[_POSE] += elapsed * covariance[_VELOCITY]
        covariance[:, _POSE] += elapsed * covariance[:, _VELOCITY]
        decay = np.r_[np.ones(POSE_SIZE), np.exp(-elapsed / _VELOCITY_LIFETIME)]
        return covariance * decay * decay[:, None]
