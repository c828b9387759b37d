"""`sim`: a simulated Panda that takes the teleop topics and reports on TF and joint_states."""

import os
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, TwistStamped
from rclpy.node import Node
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Float64MultiArray
from tf2_msgs.msg import TFMessage

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry.arrays import Array, norm
from hand_pose_ros.message_types import make_live
from hand_pose_ros.messages import Messages
from hand_pose_ros.nodes.parameters import Parameters, report_unknown
from hand_pose_ros.nodes.running import run
from hand_pose_ros.nodes.teleop_settings import SimSettings
from hand_pose_ros.nodes.tf_listener import TF_QOS
from hand_pose_ros.recordings.images import decode_image
from hand_pose_ros.stamps import NANOSECONDS, stamp_to_ns
from hand_pose_ros.teleop import Pose

# MuJoCo chooses as it is imported, and only EGL draws a video without a display.
if "DISPLAY" not in os.environ:
    os.environ.setdefault("MUJOCO_GL", "egl")
try:
    from hand_pose_ros.teleop.simulation.filming import Film
    from hand_pose_ros.teleop.simulation.robot import COMMAND_TIMEOUT, PERIOD, SimulatedRobot
except ModuleNotFoundError as error:
    sys.exit(f"the simulation needs {error.name}: install this package's `sim` extra")

MAX_CATCH_UP = 10
"""Steps at once; a machine that is further behind runs the simulation slowly."""
STEPS_PER_PICTURE = 3


class SimNode(Node):
    def __init__(self) -> None:
        self._cleanup = ExitStack()
        super().__init__("sim")
        settings = Parameters(self, SimSettings, read_only=set(SimSettings.model_fields)).value
        report_unknown(self)
        self._settings, self._messages = settings, Messages(make_live)
        self._robot = robot = SimulatedRobot(settings.end_effector)
        self._window = self._film = None
        if settings.window:
            self._window = self._cleanup.enter_context(_open_window(robot))
        if settings.video:
            self._film = Film(robot.model, Path(settings.video).expanduser())
            self._cleanup.callback(self._film.close)
        self._overlay: Array | None = None
        self._simulated_ns = self._ticks = 0

        self._tf = self.create_publisher(TFMessage, "/tf", TF_QOS)
        self._joints = self.create_publisher(JointState, "joint_states", 10)
        self.create_subscription(TwistStamped, "teleop/twist", self._on_twist, 1)
        self.create_subscription(PoseStamped, "teleop/target_pose", self._on_pose, 1)
        self.create_subscription(Float64MultiArray, "teleop/gripper", self._on_gripper, 1)
        self.create_subscription(JointState, "teleop/finger_joints", self._on_fingers, 1)
        if self._film:
            self.create_subscription(Image, "hands/overlay", self._on_overlay, 1)
        self.create_timer(PERIOD, self._tick)

    def destroy_node(self) -> None:
        self._cleanup.close()
        super().destroy_node()

    def _accepts(self, header: Any) -> bool:
        age = (self.get_clock().now().nanoseconds - stamp_to_ns(header.stamp)) / NANOSECONDS
        if age < COMMAND_TIMEOUT and header.frame_id == self._settings.base_frame:
            return True
        self.get_logger().warning(
            f"expected a command in {self._settings.base_frame} under {COMMAND_TIMEOUT} s old, "
            f"got one in '{header.frame_id}', {age:.2f} s old",
            throttle_duration_sec=5.0,
        )
        return False

    def _on_twist(self, message: TwistStamped) -> None:
        if self._accepts(message.header):
            self._robot.command_twist(_xyz(message.twist.linear), _xyz(message.twist.angular))

    def _on_pose(self, message: PoseStamped) -> None:
        quaternion = np.append(_xyz(message.pose.orientation), message.pose.orientation.w)
        if self._accepts(message.header) and abs(norm(quaternion) - 1) < 0.1:
            rotation = Rotation.from_quat(quaternion).as_matrix()
            self._robot.command_pose(Pose(_xyz(message.pose.position), rotation))

    def _on_gripper(self, message: Float64MultiArray) -> None:
        if message.data:
            self._robot.command_gripper(message.data[0])

    def _on_fingers(self, message: JointState) -> None:
        self._robot.command_fingers(dict(zip(message.name, message.position, strict=False)))

    def _on_overlay(self, message: Image) -> None:
        self._overlay = decode_image(message)

    def _tick(self) -> None:
        robot, settings = self._robot, self._settings
        now_ns = self.get_clock().now().nanoseconds
        steps, spare_ns = divmod(now_ns - self._simulated_ns, round(PERIOD * NANOSECONDS))
        self._simulated_ns = now_ns - spare_ns
        for _ in range(min(steps, MAX_CATCH_UP)):
            robot.step()

        header = self._messages.header(now_ns, settings.base_frame)
        transforms = [
            self._messages.transform(
                header, frame, pose.position, Rotation.from_matrix(pose.rotation).as_quat()
            )
            for frame, pose in (
                (settings.tool_frame, robot.tool),
                (settings.cube_frame, robot.cube),
            )
        ]
        self._tf.publish(TFMessage(transforms=transforms))
        joints = robot.joints
        self._joints.publish(
            JointState(header=header, name=list(joints), position=list(joints.values()))
        )
        self._show()

    def _show(self) -> None:
        self._ticks += 1
        if self._film:
            self._film.offer(self._robot.data, self._overlay)
        if self._window and self._ticks % STEPS_PER_PICTURE == 0:
            if not self._window.is_running():
                sys.exit()
            self._window.sync()


def _xyz(vector: Any) -> Array:
    return np.array([vector.x, vector.y, vector.z])


def _open_window(robot: SimulatedRobot) -> Any:
    if not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        raise InputError("there is no display for a window; set window:=false and video:=FILE.mp4")
    from mujoco import mjv_defaultFreeCamera, viewer

    window = viewer.launch_passive(robot.model, robot.data, show_left_ui=False, show_right_ui=False)
    with window.lock():
        mjv_defaultFreeCamera(robot.model, window.cam)
    return window


def main() -> None:
    run(SimNode)
