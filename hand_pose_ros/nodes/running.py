"""Running a node as a process: clear errors, and a quiet end on Ctrl-C."""

import gc
import os
import signal
import sys
from collections.abc import Callable
from types import FrameType

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.logging import get_logger
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from hand_pose_ros.errors import InputError

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_STOP_CHECK_PERIOD = 0.1


def run(make_node: Callable[[], Node]) -> None:
    """Spin a node until a signal comes or a callback calls `sys.exit`.

    ROS is still up when `destroy_node` is called, so a node can publish its last words there.
    """
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        sys.exit(f"ROS did not start; check the arguments and parameter files: {error}")
    try:
        _spin(make_node())
    except InputError as error:
        get_logger("hand_pose_ros").fatal(str(error))
        # No shutdown here: it would call `destroy_node` on a node that may be half built.
        sys.exit(2)
    # Everything is closed, and unloading the libraries would be most of the time that Ctrl-C takes.
    sys.stdout.flush()
    os._exit(0)


def steady_timer(node: Node, period: float, callback: Callable[[], None]) -> None:
    """A timer that runs on while simulated time stands still or jumps."""
    node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def _spin(node: Node) -> None:
    # A flag, not KeyboardInterrupt, which would strike in the middle of a callback, or of the
    # clean-up when both the terminal and `ros2 launch` send the signal.
    stopping = False

    def stop(_number: int, _frame: FrameType | None) -> None:
        nonlocal stopping
        stopping = True

    for number in STOP_SIGNALS:
        signal.signal(number, stop)
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    # A timeout on each spin would make and destroy a timer for every message.
    steady_timer(node, _STOP_CHECK_PERIOD, lambda: None)
    # A full collection would go through every library's objects, and stall a frame or a command.
    gc.freeze()
    try:
        while not stopping:
            executor.spin_once()
    finally:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        node.destroy_node()
        rclpy.shutdown()
