"""The simulated robot. It takes twists and poses as MoveIt Servo does."""

from collections.abc import Mapping
from typing import Any

import mink
import mujoco
import numpy as np

from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.teleop.limits import capped
from hand_pose_ros.teleop.poses import Pose
from hand_pose_ros.teleop.simulation.scene import (
    ARM_JOINTS,
    GRIPPER_JOINT,
    HAND_PREFIX,
    TIME_STEP,
    TOOL,
    EndEffector,
    build_scene,
)

PERIOD = 0.01
COMMAND_TIMEOUT = 0.1
HOME = (0.0, 0.0, 0.0, -2.35, 0.0, 2.35, np.pi / 4)
MAX_SPEED, MAX_ANGULAR_SPEED, MAX_JOINT_SPEED = 1.0, 2.5, 2.0
MAX_SERVO_ERROR = 0.1
"""Radians that a joint's target may lead it by, so that a blocked arm does not wind up."""


class SimulatedRobot:
    def __init__(self, end_effector: EndEffector = "gripper") -> None:
        self.model = model = build_scene(end_effector)
        self.data = data = mujoco.MjData(model)
        self._joints: dict[str, int] = {}
        for joint in map(model.joint, np.flatnonzero(model.jnt_limited)):
            self._joints[joint.name.removeprefix(HAND_PREFIX)] = joint.qposadr[0]
            is_gripper = joint.type == mujoco.mjtJoint.mjJNT_SLIDE
            data.qpos[joint.qposadr] = joint.range[1] if is_gripper else np.clip(0, *joint.range)
        self._arm = [self._joints[name] for name in ARM_JOINTS]
        data.qpos[self._arm] = HOME
        self._servos = {
            model.actuator(index).name.removeprefix(HAND_PREFIX): index for index in range(model.nu)
        }
        data.ctrl = [data.qpos[self._joints[name]] for name in self._servos]
        mujoco.mj_forward(model, data)

        self._planned = mink.Configuration(model, data.qpos)
        self._task = mink.FrameTask(TOOL, "site", position_cost=1.0, orientation_cost=0.5)
        self._limits = [
            mink.ConfigurationLimit(model),
            mink.VelocityLimit(model, dict.fromkeys(ARM_JOINTS, MAX_JOINT_SPEED)),
        ]
        self._command: Pose | tuple[Array, Array] | None = None
        self._commanded_at = 0.0

    @property
    def tool(self) -> Pose:
        return _pose(self.data.site(TOOL))

    @property
    def cube(self) -> Pose:
        return _pose(self.data.body("cube"))

    @property
    def joints(self) -> dict[str, float]:
        return {name: float(self.data.qpos[index]) for name, index in self._joints.items()}

    def command_twist(self, linear: Array, angular: Array) -> None:
        if np.isfinite([linear, angular]).all():
            self._command, self._commanded_at = (linear, angular), self.data.time

    def command_pose(self, pose: Pose) -> None:
        if pose.is_finite():
            self._command, self._commanded_at = pose, self.data.time

    def command_gripper(self, position: float) -> None:
        """Each finger's distance from the middle: 0.04 m is open."""
        self.command_fingers({GRIPPER_JOINT: position})

    def command_fingers(self, positions: Mapping[str, float]) -> None:
        for name, position in positions.items():
            if name in self._servos and name not in ARM_JOINTS and np.isfinite(position):
                self.data.ctrl[self._servos[name]] = position

    def step(self) -> None:
        """Advance by one PERIOD."""
        if self._command and self.data.time - self._commanded_at < COMMAND_TIMEOUT:
            self._servo(self._command)
        mujoco.mj_step(self.model, self.data, nstep=round(PERIOD / TIME_STEP))

    def _servo(self, command: Pose | tuple[Array, Array]) -> None:
        planned = _pose(self._planned.data.site(TOOL))
        if isinstance(command, Pose):
            shift, turn = planned.motion_to(command)
        else:
            shift, turn = command[0] * PERIOD, command[1] * PERIOD
        goal = planned.moved(
            capped(shift, MAX_SPEED * PERIOD), capped(turn, MAX_ANGULAR_SPEED * PERIOD)
        )
        rotation = mink.SO3.from_matrix(goal.rotation)
        self._task.set_target(mink.SE3.from_rotation_and_translation(rotation, goal.position))
        speeds = mink.solve_ik(
            self._planned, [self._task], PERIOD, "daqp", damping=1e-3, limits=self._limits
        )
        angles, measured = self._planned.integrate(speeds, PERIOD), self.data.qpos[self._arm]
        angles[self._arm] = np.clip(
            angles[self._arm], measured - MAX_SERVO_ERROR, measured + MAX_SERVO_ERROR
        )
        self._planned.update(angles)
        self.data.ctrl[[self._servos[name] for name in ARM_JOINTS]] = angles[self._arm]


def _pose(element: Any) -> Pose:
    return Pose(element.xpos.copy(), element.xmat.reshape(3, 3).copy())
