"""`teleop`: hands, a deadman and TF in, robot commands out."""

import difflib
import time
from contextlib import ExitStack
from typing import Any

from geometry_msgs.msg import Point, PoseStamped, Quaternion, TwistStamped, Vector3
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64MultiArray, Header

from hand_pose_ros.errors import InputError
from hand_pose_ros.messages import hand_from_message
from hand_pose_ros.msg import HandArray, TeleopStatus
from hand_pose_ros.nodes.parameters import Parameters, given_parameters, report_unknown
from hand_pose_ros.nodes.running import run, steady_timer
from hand_pose_ros.nodes.teleop_settings import TeleopNodeSettings
from hand_pose_ros.nodes.tf_listener import listen_to_tf
from hand_pose_ros.recordings.transforms import TransformError
from hand_pose_ros.stamps import NANOSECONDS, stamp_to_ns
from hand_pose_ros.teleop import Command, Instant, Pose, Teleop

# It matches every publisher, and never delivers the past: no latched press, no late resend.
LIVE = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
STATUS_PERIOD = 1.0
LINGER = 0.5
"""Seconds to repeat the last stop, as DDS drops what is unread when its publisher goes."""


class TeleopNode(Node):
    def __init__(self) -> None:
        self._cleanup = ExitStack()
        super().__init__("teleop")
        self._settings = settings = self._read_settings()
        self._teleop = Teleop(settings)
        self._status, self._status_time = TeleopStatus(), 0.0
        self._logged, self._logged_at = TeleopStatus(), 0.0
        self._deadman_heard = False
        self._deadman_linked: float | None = None

        if settings.command == "twist":
            self._arm = self.create_publisher(TwistStamped, "teleop/twist", 1)
        else:
            self._arm = self.create_publisher(PoseStamped, "teleop/target_pose", 1)
        self._gripper = self.create_publisher(Float64MultiArray, "teleop/gripper", 1)
        self._fingers = self.create_publisher(JointState, "teleop/finger_joints", 1)
        self._statuses = self.create_publisher(TeleopStatus, "teleop/status", LATCHED)

        # With no history the last message counts, whichever way its stamp has jumped.
        self._tf = listen_to_tf(self, history=0.0)
        self.create_subscription(HandArray, "hands", self._on_hands, LIVE)
        self._deadman = self.create_subscription(Bool, "teleop/deadman", self._on_deadman, LIVE)
        if settings.gripper_joint or settings.finger_model:
            self.create_subscription(JointState, "joint_states", self._on_joints, LIVE)
        if settings.lockstep:
            self.create_timer(1 / settings.rate, self._step)
        else:
            steady_timer(self, 1 / settings.rate, self._step)
        self._cleanup.callback(self._send_last_stop)

    def destroy_node(self) -> None:
        self._cleanup.close()
        super().destroy_node()

    def _send_last_stop(self) -> None:
        self._teleop.stop("teleop has shut down")
        end = time.monotonic() + LINGER
        while time.monotonic() < end:
            self._step()
            time.sleep(1 / self._settings.rate)

    def _read_settings(self) -> TeleopNodeSettings:
        names = list(TeleopNodeSettings.model_fields)
        settings = Parameters(self, TeleopNodeSettings, read_only=names).value
        # A misspelt limit must not leave a looser default in force. Other names may be meant for
        # another node that shares the parameter file.
        for name in given_parameters(self).keys() - names:
            if meant := difflib.get_close_matches(name, names, n=1, cutoff=0.8):
                raise InputError(f"unknown parameter '{name}'; expected '{meant[0]}'")
        report_unknown(self)
        if settings.lockstep and not self.get_parameter("use_sim_time").value:
            raise InputError("expected use_sim_time together with lockstep, got false")
        return settings

    def _now(self) -> Instant:
        now = self.get_clock().now().nanoseconds / NANOSECONDS
        return Instant(now, now if self._settings.lockstep else time.monotonic())

    def _locate(self, frame: str) -> tuple[Pose | None, float | None]:
        try:
            found = self._tf.lookup(self._settings.base_frame, frame)
        except TransformError:
            return None, None
        stamp = None if found.stamp_ns is None else found.stamp_ns / NANOSECONDS
        return Pose(found.translation, found.rotation), stamp

    def _on_hands(self, message: Any) -> None:
        try:
            hands = [hand_from_message(hand) for hand in message.hands]
        except KeyError as code:
            self.get_logger().warning(
                f"ignoring hands with the side or depth source {code}", throttle_duration_sec=5.0
            )
            hands = []
        frame_id, was_engaged = message.header.frame_id, self._teleop.engaged
        camera, camera_stamp = (
            self._locate(frame_id) if self._settings.view == "tf" else (None,) * 2
        )
        self._teleop.on_hands(
            hands,
            self._now(),
            stamp=stamp_to_ns(message.header.stamp) / NANOSECONDS,
            frame_id=frame_id,
            camera=camera,
            camera_stamp=camera_stamp,
        )
        self._send_any_stop(was_engaged)

    def _on_deadman(self, message: Bool) -> None:
        self._deadman_heard, was_engaged = True, self._teleop.engaged
        self._teleop.on_deadman(message.data, self._now())
        self._send_any_stop(was_engaged)

    def _on_joints(self, message: JointState) -> None:
        self._teleop.on_joints(dict(zip(message.name, message.position, strict=False)), self._now())

    def _send_any_stop(self, was_engaged: bool) -> None:
        if was_engaged and not self._teleop.engaged:
            self._step()

    def _await_first_heartbeat(self, now: Instant) -> None:
        """A deadman that is connected from the start and says nothing is not being held."""
        if not self._deadman.get_publisher_count():
            self._deadman_linked = None
        elif self._deadman_linked is None:
            self._deadman_linked = now.steady
        elif now.steady - self._deadman_linked > 2 * self._settings.deadman_timeout:
            self._deadman_heard = True
            self._teleop.on_deadman(False, now)

    def _step(self) -> None:
        tool, stamp = self._locate(self._settings.tool_frame)
        now = self._now()
        if not self._deadman_heard:
            self._await_first_heartbeat(now)
        if tool:
            self._teleop.on_tool(tool, now, stamp=stamp)
        command = self._teleop.step(now)
        self._publish(command)
        self._report(command, now)

    def _publish(self, command: Command) -> None:
        header = Header(stamp=self.get_clock().now().to_msg(), frame_id=self._settings.base_frame)
        if self._settings.command == "twist":
            twist = TwistStamped(header=header)
            twist.twist.linear = Vector3(**_named(command.linear))
            twist.twist.angular = Vector3(**_named(command.angular))
            self._arm.publish(twist)
        elif command.pose:
            pose = PoseStamped(header=header)
            pose.pose.position = Point(**_named(command.pose.position))
            quaternion = Rotation.from_matrix(command.pose.rotation).as_quat()
            pose.pose.orientation = Quaternion(**_named(quaternion))
            self._arm.publish(pose)
        if command.gripper is not None:
            self._gripper.publish(Float64MultiArray(data=command.gripper.tolist()))
        if fingers := command.fingers:
            joints = JointState(header=header, name=list(fingers), position=list(fingers.values()))
            self._fingers.publish(joints)

    def _report(self, command: Command, now: Instant) -> None:
        status = TeleopStatus(
            state=getattr(TeleopStatus, command.state.name), reason=command.reason
        )
        # A reason can change with every frame, so the log gets one at each STATUS_PERIOD at most.
        is_due = now.steady - self._logged_at > STATUS_PERIOD
        if status.state != self._logged.state or (is_due and status != self._logged):
            self._logged, self._logged_at = status, now.steady
            self.get_logger().info(": ".join(filter(None, (command.state.name, command.reason))))
        if status != self._status or now.steady - self._status_time > STATUS_PERIOD:
            self._status, self._status_time = status, now.steady
            self._statuses.publish(status)


def _named(values: Any) -> dict[str, float]:
    return dict(zip("xyzw", values.tolist(), strict=False))


def main() -> None:
    run(TeleopNode)
