"""A camera driver's stand-in, which sends one frame and waits for its result."""

from itertools import count

import numpy as np
from drivers import image_message, info_message
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from hand_pose_ros.geometry.calibration import camera_infos
from hand_pose_ros.message_types import to_live
from hand_pose_ros.messages import hand_from_message
from hand_pose_ros.msg import HandArray
from hand_pose_ros.stamps import NANOSECONDS, stamp_to_ns

RELIABLE = QoSProfile(depth=5)
BEST_EFFORT = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
PERIOD_NS = NANOSECONDS // 30
EYES = ("left", "right")

_epochs = count(1000 * NANOSECONDS, 1000 * NANOSECONDS)


def new_epoch():
    """A stamp so far from the others that the tracker starts afresh."""
    return next(_epochs)


def image_messages(images, stamp_ns, encoding="bgr8", suffix=""):
    return [
        (f"{eye}/image{suffix}", image_message(image, encoding, stamp_ns, f"{eye}_optical"))
        for eye, image in zip(EYES, images, strict=False)
    ]


def info_messages(infos):
    return [
        (f"{eye}/camera_info", info_message(info, 0, f"{eye}_optical"))
        for eye, info in zip(EYES, infos, strict=False)
    ]


def pair_messages(frame, stamp_ns):
    return info_messages(camera_infos(frame.rig)) + image_messages(frame.images, stamp_ns)


def joints(result):
    """Of the first hand."""
    assert result.hands, "no hand was found"
    return hand_from_message(result.hands[0]).joints


def distance(one, other):
    return np.linalg.norm(one - other, axis=-1).mean()


class Camera:
    """Publishes (topic, rosbags message) pairs."""

    def __init__(self, probe, qos=RELIABLE):
        self.probe, self.qos = probe, qos
        self.results = probe.collect(HandArray, "hands")
        self._publishers = {}

    def send(self, messages, qos=None):
        for topic, stored in messages:
            message = to_live(stored)
            if topic not in self._publishers:
                publisher = self.probe.node.create_publisher(type(message), topic, qos or self.qos)
                self._publishers[topic] = publisher
            self._publishers[topic].publish(message)

    def connect(self, messages_at):
        """Stream until results come, for discovery gives no other sure sign. Returns the last."""
        start = new_epoch()
        stamps = count(start, PERIOD_NS)
        self.probe.wait_for(
            lambda: self.results and stamp_to_ns(self.results[-1].header.stamp) >= start,
            each=lambda: self.send(messages_at(next(stamps))),
        )
        stamp_ns = new_epoch()
        return self.exchange(messages_at(stamp_ns), stamp_ns)

    def exchange(self, messages, stamp_ns):
        """Send one frame, once, and return the result that has its stamp."""
        self.results.clear()
        self.send(messages)
        return self.probe.wait_for(lambda: self.result_at(stamp_ns))

    def result_at(self, stamp_ns):
        return next((r for r in self.results if stamp_to_ns(r.header.stamp) == stamp_ns), None)

    def unplug(self):
        while self._publishers:
            self.probe.node.destroy_publisher(self._publishers.popitem()[1])
