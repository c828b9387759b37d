"""ROS time as whole nanoseconds."""

from typing import Any

NANOSECONDS = 1_000_000_000


def stamp_to_ns(stamp: Any) -> int:
    """A builtin_interfaces/Time of rclpy or rosbags."""
    return int(stamp.sec) * NANOSECONDS + int(stamp.nanosec)
