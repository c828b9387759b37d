"""A /clock that waits for the nodes, so that a run does not depend on the machine's speed."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.time import Time
from rosgraph_msgs.msg import Clock

from hand_pose_ros.stamps import stamp_to_ns

TICK_NS = 10_000_000
RETRY = 0.2
PATIENCE = 180.0
"""Seconds of real time; the first start of a tracker compiles its networks."""


class Lockstep:
    def __init__(self, node: Node) -> None:
        self.node = node
        self.now_ns = 100 * TICK_NS
        self._executor = SingleThreadedExecutor(context=node.context)
        self._executor.add_node(node)
        self._clock = node.create_publisher(Clock, "/clock", 1)
        self._paced: list[list[Any]] = []

    def collect(self, kind: type, topic: str, qos: Any = 100) -> list[Any]:
        received: list[Any] = []
        self.node.create_subscription(kind, topic, lambda message: received.append(message), qos)
        return received

    def pace_by(self, kind: type, topic: str) -> list[Any]:
        """Collect a topic that has a message for every tick, and let no tick pass without it."""
        self._paced.append(self.collect(kind, topic))
        return self._paced[-1]

    def is_current(self, messages: list[Any]) -> bool:
        return bool(messages) and stamp_to_ns(messages[-1].header.stamp) >= self.now_ns

    def tick(self) -> None:
        self._advance()
        self.wait_for(lambda: all(map(self.is_current, self._paced)), each=self._tell_time)

    def start(self) -> None:
        """Run the clock freely until every paced topic is heard."""
        self.wait_for(lambda: all(self._paced), each=self._advance)

    def wait_for(self, done: Callable[[], Any], *, each: Callable[[], Any] = lambda: None) -> None:
        """Spin until done, calling `each` every RETRY seconds."""
        start = time.monotonic()
        due = start + RETRY
        while not done():
            if (now := time.monotonic()) - start > PATIENCE:
                raise TimeoutError(f"a node did not answer within {PATIENCE:g} s")
            if now >= due:
                each()
                due = now + RETRY
            self._executor.spin_once(timeout_sec=0.02)

    def _advance(self) -> None:
        self.now_ns += TICK_NS
        self._tell_time()

    def _tell_time(self) -> None:
        self._clock.publish(Clock(clock=Time(nanoseconds=self.now_ns).to_msg()))
