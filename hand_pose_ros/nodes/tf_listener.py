"""Keeps a transform tree filled from /tf and /tf_static."""

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from hand_pose_ros.recordings.transforms import TransformTree

STATIC_TF_QOS = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def listen_to_tf(node: Node, *, history: float = 2.0, static_only: bool = False) -> TransformTree:
    tree = TransformTree(history=history)
    node.create_subscription(
        TFMessage, "/tf_static", lambda tf: tree.add_message(tf, static=True), STATIC_TF_QOS
    )
    if not static_only:
        node.create_subscription(TFMessage, "/tf", lambda tf: tree.add_message(tf), 100)
    return tree
