"""Where the wrist's motion asks the tool to be."""

from typing import get_args

import numpy as np

from hand_pose_ros.teleop.poses import Pose
from hand_pose_ros.teleop.settings import Axis, TeleopSettings

VIEWS = {
    # The operator's forward, left and up, in the optical frame: x right, y down, z ahead.
    "front": ((0, 0, -1), (1, 0, 0), (0, -1, 0)),
    "head": ((0, 0, 1), (-1, 0, 0), (0, -1, 0)),
    # The front camera tipped on to its back: the top of its image is away from the operator.
    "desk": ((0, -1, 0), (1, 0, 0), (0, 0, 1)),
}


def camera_pose(view: str, *, operator_yaw: float) -> Pose:
    """A view's camera in the base frame. Its position never matters, as only motion is followed."""
    camera = Pose(np.zeros(3), np.array(VIEWS[view], float))
    return camera.moved(np.zeros(3), np.array([0.0, 0.0, operator_yaw]))


class Clutch:
    """Ties the tool to the wrist, from where both are at the moment it is made."""

    def __init__(self, settings: TeleopSettings, *, wrist: Pose, tool: Pose) -> None:
        self._wrist, self._tool = wrist, tool
        free = np.array([axis not in settings.locked_axes for axis in get_args(Axis)], float)
        self._shift_scale, self._turn_scale = free[:3] * settings.scale, free[3:]

    def goal(self, wrist: Pose) -> Pose:
        shift, turn = self._wrist.motion_to(wrist)
        return self._tool.moved(shift * self._shift_scale, turn * self._turn_scale)
