"""What a network saw of a hand, in a form that no longer depends on the camera or the network."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numba import njit

from hand_pose_ros.geometry.arrays import Array, norm, unit
from hand_pose_ros.geometry.kinematics import Skeleton
from hand_pose_ros.geometry.skeleton import BONES, JOINT_COUNT

_OUTLIER_SIGMAS = 2.5
"""An error of this many sigmas has half the weight."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Sighting:
    """The direction and range of each joint from one point. An infinite sigma means not seen."""

    origin: Array
    rays: Array
    """(21, 3) unit vectors in the rig's frame."""
    ray_sigma: Array
    """(21,) radians."""
    log_ranges: Array
    """(21,) logarithms of the distances from `origin`."""
    range_sigma: Array
    """(21,) as a share of the distance."""
    has_scale: bool
    """False for one eye, whose ranges are known only up to a common factor."""
    likeness: float = 0.0
    """How well two eyes' pictures of the joints correlate, where a network has compared them."""

    @cached_property
    def direction(self) -> Array:
        return unit(self.rays.sum(axis=0))

    @cached_property
    def unseen(self) -> Array:
        """(21,) which joints have no direction."""
        return np.isinf(self.ray_sigma)

    def of_joints(self, kept: Array) -> "Sighting":
        """The same sighting with only the joints of a mask seen."""
        ray_sigma, range_sigma = np.where(kept, (self.ray_sigma, self.range_sigma), np.inf)
        return replace(self, ray_sigma=ray_sigma, range_sigma=range_sigma)

    def points(self, bone_total: float) -> Array:
        """The joints; without a scale, at the distance where the 20 bones sum to `bone_total`."""
        offsets = self.rays * np.exp(self.log_ranges)[:, None]
        if not self.has_scale:
            offsets *= bone_total / norm(offsets[BONES[:, 0]] - offsets[BONES[:, 1]]).sum()
        return self.origin + offsets

    def linearise(self, skeleton: Skeleton, rows: Array, errors: Array) -> float:
        """Fill in 84 robustly weighted errors and their derivatives, and return the cost."""
        return _linearise(
            skeleton.joints - self.origin,
            skeleton.jacobian,
            self.rays,
            self.ray_sigma,
            self.log_ranges,
            self.range_sigma,
            self.has_scale,
            rows.reshape(JOINT_COUNT, 4, -1),
            errors.reshape(JOINT_COUNT, 4),
        )


@njit(cache=True, fastmath={"contract", "reassoc"})
def _linearise(
    offsets: Array,
    jacobian: Array,
    rays: Array,
    ray_sigma: Array,
    log_ranges: Array,
    range_sigma: Array,
    has_scale: bool,
    rows: Array,
    errors: Array,
) -> float:
    """Each joint has three errors for its direction and a fourth for its range.

    Errors are angles, not distances from the ray, which would pull the hand towards the camera.
    """
    parameters = jacobian.shape[2]
    mean_row, mean_error = np.zeros(parameters), 0.0
    for joint in range(JOINT_COUNT):
        x, y, z = offsets[joint, 0], offsets[joint, 1], offsets[joint, 2]
        distance = np.sqrt(x * x + y * y + z * z) + 1e-9
        ray = (x / distance, y / distance, z / distance)
        moves = jacobian[joint]
        for k in range(parameters):
            along = ray[0] * moves[0, k] + ray[1] * moves[1, k] + ray[2] * moves[2, k]
            for i in range(3):
                rows[joint, i, k] = (moves[i, k] - along * ray[i]) / distance
            rows[joint, 3, k] = along / distance
            mean_row[k] += along / distance / JOINT_COUNT
        for i in range(3):
            errors[joint, i] = ray[i] - rays[joint, i]
        errors[joint, 3] = np.log(distance) - log_ranges[joint]
        mean_error += errors[joint, 3] / JOINT_COUNT

    cost = 0.0
    for joint in range(JOINT_COUNT):
        if not has_scale:
            errors[joint, 3] -= mean_error
            for k in range(parameters):
                rows[joint, 3, k] -= mean_row[k]
        for first, end, sigma in ((0, 3, ray_sigma[joint]), (3, 4, range_sigma[joint])):
            excess = 0.0
            for i in range(first, end):
                excess += (errors[joint, i] / (sigma * _OUTLIER_SIGMAS)) ** 2
            cost += _OUTLIER_SIGMAS**2 * np.log1p(excess)  # Cauchy's loss
            weight = 1 / (sigma * np.sqrt(1 + excess))
            for i in range(first, end):
                errors[joint, i] *= weight
                for k in range(parameters):
                    rows[joint, i, k] *= weight
    return cost
