"""`joy_deadman`: a gamepad's button as the deadman."""

import math
import time

from pydantic import BaseModel, Field
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool

from hand_pose_ros.nodes.parameters import Parameters, report_unknown
from hand_pose_ros.nodes.running import run, steady_timer

PERIOD = 0.02
JOY_TIMEOUT = 0.2
SILENCE_PERIOD = 2.0


class JoySettings(BaseModel):
    button: int = Field(default=4, ge=0, le=63, description="The button's index in Joy.buttons.")


class JoyDeadman(Node):
    def __init__(self) -> None:
        super().__init__("joy_deadman")
        self._button = Parameters(self, JoySettings, read_only={"button"}).value.button
        report_unknown(self)
        self._arrival = math.inf
        self._down = self._dropped_out = False
        self._heartbeat = self.create_publisher(Bool, "teleop/deadman", 1)
        self._joy = self.create_subscription(Joy, "joy", self._on_joy, qos_profile_sensor_data)
        steady_timer(self, PERIOD, self._beat)
        steady_timer(self, SILENCE_PERIOD, self._explain_silence)

    def _on_joy(self, joy: Joy) -> None:
        present = self._button < len(joy.buttons)
        if not present:
            self.get_logger().error(
                f"expected a button {self._button}, got a gamepad with {len(joy.buttons)}",
                throttle_duration_sec=5.0,
            )
        self._notice_silence()
        was_down, self._down = self._down, present and joy.buttons[self._button] == 1
        self._dropped_out &= self._down
        self._arrival = time.monotonic()
        if self._down != was_down:
            self._beat()

    def _notice_silence(self) -> None:
        # A gamepad that comes back with the button down has not been pressed again.
        self._dropped_out |= time.monotonic() - self._arrival > JOY_TIMEOUT

    def _explain_silence(self) -> None:
        if not 0 <= time.monotonic() - self._arrival <= JOY_TIMEOUT:
            self.get_logger().warning(
                f"waiting for Joy on {self._joy.topic_name}, repeated at 10 Hz or more "
                f"(publishers: {self._joy.get_publisher_count() or 'none'})",
                throttle_duration_sec=10.0,
            )

    def _beat(self) -> None:
        # No release is made up at the start or the end: it would let a restart count as a press.
        if self._arrival != math.inf:
            self._notice_silence()
            self._heartbeat.publish(Bool(data=self._down and not self._dropped_out))


def main() -> None:
    run(JoyDeadman)
