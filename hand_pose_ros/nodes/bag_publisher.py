"""Publishes a bag's camera as it was recorded. Its other topics are never read."""

from collections.abc import Callable, Iterator
from functools import partial

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from hand_pose_ros.message_types import live_class, to_live
from hand_pose_ros.nodes.subscriptions import INFO_TYPES
from hand_pose_ros.nodes.tf_listener import STATIC_TF_QOS
from hand_pose_ros.recordings.bags.bag import Bag
from hand_pose_ros.recordings.bags.recording import BagRecording
from hand_pose_ros.recordings.feed import info_topic

# A driver may have sent its calibration only once.
_INFO_QOS = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_IMAGE_DEPTH = 5


class BagPublisher:
    def __init__(self, node: Node, recording: BagRecording) -> None:
        self._bag = bag = recording.bag
        qos: dict[str, QoSProfile | int] = dict.fromkeys(recording.topics, _IMAGE_DEPTH)
        for topic in map(info_topic, recording.topics):
            if topic in bag.topics and bag.topics[topic].type in INFO_TYPES:
                qos[topic] = _INFO_QOS
        self._publishers = {
            topic: node.create_publisher(live_class(bag.topics[topic].type), topic, qos[topic])
            for topic in qos
        }
        self._left = self._publishers[recording.topics[0]]

    @property
    def is_heard(self) -> bool:
        """Whether the left image has a subscriber."""
        return self._left.get_subscription_count() > 0

    def events(self) -> Iterator[tuple[int, Callable[[], None]]]:
        """When each message was recorded, and what publishes it."""
        for topic, log_ns, message in self._bag.messages(self._publishers):
            yield log_ns, partial(self._publishers[topic].publish, to_live(message))


def publish_static_transforms(node: Node, bag: Bag) -> None:
    links = {
        link.child_frame_id: to_live(link)
        for _, _, message in bag.messages(["/tf_static"])
        for link in message.transforms
    }
    publisher = node.create_publisher(TFMessage, "/tf_static", STATIC_TF_QOS)
    publisher.publish(TFMessage(transforms=list(links.values())))
