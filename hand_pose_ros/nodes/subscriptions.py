"""Subscriptions that follow their publishers, because a mismatch in ROS gives only silence."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from rclpy.subscription import Subscription
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

IMAGE_TYPES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}
INFO_TYPES = {"sensor_msgs/msg/CameraInfo": CameraInfo}

# Enough for one eye's images to be there still when the other's come.
_DEPTH = 5
_STAMP_END = 12
"""Bytes into a serialised message that begins with a header."""


@dataclass(frozen=True)
class _Terms:
    topic: str
    type_name: str
    reliable: bool = True
    latched: bool = False

    def qos(self) -> QoSProfile:
        qos = QoSProfile(depth=_DEPTH)
        if not self.reliable:
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        if self.latched:
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        return qos


class FollowingSubscription:
    """Asks for the most that all of a topic's publishers offer.

    Reliability matters because large best-effort images get lost even within one machine. Where
    an image topic has no publisher and its `/compressed` form has, that is taken.
    """

    def __init__(
        self, node: Node, topic: str, types: dict[str, type], callback: Callable[[Any], None]
    ) -> None:
        self._node, self._types, self._callback = node, types, callback
        self._topics = [topic, f"{topic}/compressed"] if types is IMAGE_TYPES else [topic]
        self._terms = _Terms(topic, next(iter(types)))
        self._subscription: Subscription | None = None
        self._last_content = b""
        self.follow()

    def follow(self) -> None:
        """Subscribe again if the publishers have changed. Call it often."""
        terms = self._offered() or self._terms
        if self._subscription is None or terms != self._terms:
            self.close()
            self._terms = terms
            self._subscription = self._node.create_subscription(
                self._types[terms.type_name],
                terms.topic,
                lambda message: self._receive(message),
                terms.qos(),
                raw=self._types is INFO_TYPES,
                # rclpy would warn of a mismatch that the next `follow` mends.
                event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
            )

    def _receive(self, message: Any) -> None:
        if not isinstance(message, bytes):
            self._callback(message)
        # A calibration comes with every image, and is worth unpacking only when it has changed.
        elif (content := message[_STAMP_END:]) != self._last_content:
            self._last_content = content
            self._callback(deserialize_message(message, CameraInfo))

    def close(self) -> None:
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None

    def __str__(self) -> str:
        terms = self._terms
        publishers = self._node.get_publishers_info_by_topic(terms.topic)
        qos = ("reliable" if terms.reliable else "best effort") + ", latched" * terms.latched
        if wrong := {each.topic_type for each in publishers} - self._types.keys():
            return f"{terms.topic} (carries {', '.join(wrong)}, not {' or '.join(self._types)})"
        return f"{terms.topic} (QoS {qos}; publishers: {len(publishers) or 'none'})"

    def _offered(self) -> _Terms | None:
        for topic in self._topics:
            publishers = self._node.get_publishers_info_by_topic(topic)
            if publishers := [each for each in publishers if each.topic_type in self._types]:
                offers = [each.qos_profile for each in publishers]
                return _Terms(
                    topic,
                    publishers[0].topic_type,
                    reliable=all(qos.reliability == ReliabilityPolicy.RELIABLE for qos in offers),
                    latched=all(
                        qos.durability == DurabilityPolicy.TRANSIENT_LOCAL for qos in offers
                    ),
                )
        return None


def visible_image_topics(node: Node) -> list[str]:
    """The image topics that other nodes publish."""
    own = dict(node.get_publisher_names_and_types_by_node(node.get_name(), node.get_namespace()))
    return sorted(
        topic
        for topic, types in node.get_topic_names_and_types()
        if IMAGE_TYPES.keys() & types and node.count_publishers(topic) and topic not in own
    )
