"""Subscriptions to /tf and /tf_static."""

from collections.abc import Callable

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.subscription import Subscription
from tf2_msgs.msg import TFMessage

from hand_pose_ros.recordings.transforms import TransformTree

TF_QOS = QoSProfile(depth=100)
STATIC_TF_QOS = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def listen_to_tf(node: Node, *, history: float = 2.0) -> TransformTree:
    """A tree that stays filled while the node spins."""
    tree = TransformTree(history=history)
    subscribe_to_tf(node, tree.add_message)
    return tree


def subscribe_to_tf(node: Node, take: Callable[..., None]) -> list[Subscription]:
    """Calls `take(message, static=...)`."""
    return [
        node.create_subscription(TFMessage, "/tf", lambda tf: take(tf, static=False), TF_QOS),
        node.create_subscription(
            TFMessage, "/tf_static", lambda tf: take(tf, static=True), STATIC_TF_QOS
        ),
    ]
