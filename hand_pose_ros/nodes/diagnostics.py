"""Publishes a node's state on /diagnostics, and logs its trouble without flooding the log."""

import math
import re
import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from hand_pose_ros.nodes.status import Level

_REPEAT_PERIOD = 10.0


class Diagnostics:
    def __init__(self, node: Node, *, hardware: str) -> None:
        self._node, self._hardware = node, hardware
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._logged, self._logged_at = "", -math.inf

    def report(self, level: Level, message: str, figures: dict[str, str]) -> None:
        status = DiagnosticStatus(
            level=bytes([level]),
            name=self._node.get_fully_qualified_name(),
            hardware_id=self._hardware,
            message=message,
            values=[KeyValue(key=key, value=value) for key, value in figures.items()],
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(array)
        self._log(level, message)

    def _log(self, level: Level, message: str) -> None:
        # A message whose numbers alone have changed is not news.
        gist, now = re.sub(r"[\d.]+", "", message), time.monotonic()
        is_due = level > Level.OK and now - self._logged_at >= _REPEAT_PERIOD
        if gist == self._logged and not is_due:
            return
        self._logged, self._logged_at = gist, now
        # rclpy ties a severity to each line that logs.
        logger = self._node.get_logger()
        if level is Level.ERROR:
            logger.error(message)
        elif level is Level.WARN:
            logger.warning(message)
        else:
            logger.info(message)
