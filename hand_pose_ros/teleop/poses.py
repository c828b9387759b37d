"""Rigid poses. Rotation vectors go through OpenCV, which is ten times as quick as scipy at them."""

from dataclasses import dataclass

import cv2
import numpy as np

from hand_pose_ros.geometry.arrays import Array, norm


@dataclass(frozen=True, eq=False)
class Pose:
    position: Array
    rotation: Array
    """(3, 3), whose columns are the axes."""

    def is_finite(self) -> bool:
        return bool(np.isfinite(self.position).all() and np.isfinite(self.rotation).all())

    def moved(self, shift: Array, turn: Array) -> "Pose":
        """Shifted, and turned about its own origin, both along the parent frame's axes."""
        return Pose(self.position + shift, cv2.Rodrigues(turn)[0] @ self.rotation)

    def motion_to(self, other: "Pose") -> tuple[Array, Array]:
        """The shift and the rotation vector with which `moved` gives the other pose."""
        turn = cv2.Rodrigues(other.rotation @ self.rotation.T)[0].ravel()
        return other.position - self.position, turn

    def is_near(self, other: "Pose", *, distance: float, angle: float) -> bool:
        shift, turn = self.motion_to(other)
        return bool(norm(shift) <= distance and norm(turn) <= angle)
