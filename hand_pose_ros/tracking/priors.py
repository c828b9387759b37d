"""What is believed of a hand before looking: how fingers bend, and how long its bones are."""

import numpy as np

from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.geometry.kinematics import (
    BASE_BEND,
    END_BEND,
    MIDDLE_BEND,
    shape_of_length,
)

RELAXED_ANGLES = np.radians(
    [[0, 20, 0, 15, 15], *[[spread, 20, 0, 25, 15] for spread in (5, 0, -5, -12)]]
)

_ANGLE_SIGMAS = np.radians([[25, 25, 20, 30, 35], *[[14, 40, 6, 55, 45]] * 4])
_END_TO_MIDDLE_BEND = 0.6
_TENDON_SIGMA = np.radians(14)
_NEIGHBOUR_SIGMA = np.radians(35)

_SIZE_SIGMA = 0.15
_SHAPE_SIGMAS = 1e-3 * np.array([[4, 4, 5, 4, 3, 2.5], *[[2.5, 2, 3, 2.5, 2, 2]] * 4])
_SHAPE_SIGMAS[2, :2] = _SHAPE_SIGMAS[1, 1] = 1e-5  # These knuckles define the wrist's axes.
_LENGTH_FROM_SHAPE = np.zeros((5, 6))
_LENGTH_FROM_SHAPE[2, 2:] = (-1, 1, 1, 1)
LENGTH_INFORMATION = np.outer(_LENGTH_FROM_SHAPE, _LENGTH_FROM_SHAPE)
"""Information about a shape that says only how long the hand is."""

_FRAME_WEIGHT = 0.25
"""Successive frames repeat each other's errors, so each counts as less than one."""
_MEMORY_FRAMES = 600


def _angle_information() -> Array:
    basis = np.eye(25).reshape(5, 5, 25)
    tendons = basis[1:, END_BEND] - _END_TO_MIDDLE_BEND * basis[1:, MIDDLE_BEND]
    neighbours = np.diff(basis[1:, BASE_BEND], axis=0)
    rows = np.vstack(
        [np.diag(1 / _ANGLE_SIGMAS.ravel()), tendons / _TENDON_SIGMA, neighbours / _NEIGHBOUR_SIGMA]
    )
    return rows.T @ rows


ANGLE_INFORMATION = _angle_information()
"""The inverse covariance of the angles around `RELAXED_ANGLES`."""


class ShapeBelief:
    """A Gaussian over one hand's shape that sharpens with every frame."""

    def __init__(self, hand_length: float) -> None:
        self.mean = shape_of_length(hand_length).ravel()
        covariance = np.diag(_SHAPE_SIGMAS.ravel() ** 2)
        covariance += np.outer(self.mean, self.mean) * _SIZE_SIGMA**2
        self.information = np.linalg.inv(covariance)
        self._first = self.information, self.information @ self.mean

    @property
    def hand_length(self) -> float:
        return float(_LENGTH_FROM_SHAPE.ravel() @ self.mean)

    def learn(self, shape: Array, information: Array) -> None:
        """Take in a fit's posterior, which used this belief as its prior."""
        decay = 1 / _MEMORY_FRAMES
        kept = 1 - _FRAME_WEIGHT - decay
        weighted_mean = (
            kept * self.information @ self.mean
            + _FRAME_WEIGHT * information @ shape.ravel()
            + decay * self._first[1]
        )
        self.information = (
            kept * self.information + _FRAME_WEIGHT * information + decay * self._first[0]
        )
        self.mean = np.linalg.solve(self.information, weighted_mean)
