"""A tracker's topics. Only `hands` and TF are built when nobody listens."""

from collections.abc import Callable, Sequence

import numpy as np
from geometry_msgs.msg import PoseArray, PoseStamped
from rclpy.event_handler import PublisherEventCallbacks
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from hand_pose_ros.geometry import Hand, Side, arrays
from hand_pose_ros.message_types import make_live, make_stored, serialise
from hand_pose_ros.messages import Messages, first_of_each_side
from hand_pose_ros.msg import HandArray
from hand_pose_ros.nodes.image_messages import image_message
from hand_pose_ros.nodes.settings import NodeSettings
from hand_pose_ros.nodes.tf_listener import STATIC_TF_QOS, TF_QOS
from hand_pose_ros.recordings import Frame
from hand_pose_ros.tracking.drawing import draw_hands

_DEPTH = 10
_OPTICAL_FROM_VIEW = np.array([0.5, -0.5, 0.5, 0.5])


class Outputs:
    def __init__(self, node: Node) -> None:
        def advertise(kind: type, topic: str, qos: QoSProfile | int = _DEPTH) -> Publisher:
            # The executor goes through every event handler each time that an image comes.
            no_events = PublisherEventCallbacks(use_default_callbacks=False)
            return node.create_publisher(kind, topic, qos, event_callbacks=no_events)

        # rosbags builds and serialises a hand in a third of rclpy's time.
        self._messages, self._quick = Messages(make_live), Messages(make_stored)
        self._hands = advertise(HandArray, "hands")
        self._joints = {side: advertise(PoseArray, f"hands/{side}/joints") for side in Side}
        self._wrists = {side: advertise(PoseStamped, f"hands/{side}/wrist") for side in Side}
        self._markers = advertise(MarkerArray, "hands/markers")
        self._overlay = advertise(Image, "hands/overlay")
        self._mask = advertise(Image, "hands/mask")
        self._tf = advertise(TFMessage, "/tf", TF_QOS)
        self._static_tf = advertise(TFMessage, "/tf_static", STATIC_TF_QOS)
        self._view: tuple[str, str] | None = None

    def publish(
        self,
        frame: Frame,
        hands: Sequence[Hand],
        *,
        mask: Callable[[], arrays.Image],
        settings: NodeSettings,
    ) -> None:
        header = self._quick.header(frame.stamp_ns, frame.frame_id)
        self._hands.publish(serialise(self._quick.hand_array(header, hands)))
        if hands and settings.publish_tf:
            prefix, all_joints = settings.tf_prefix, settings.tf_all_joints
            tf = self._quick.tf(header, hands, prefix=prefix, all_joints=all_joints)
            self._tf.publish(serialise(tf))

        messages = self._messages
        header = messages.header(frame.stamp_ns, frame.frame_id)
        for side, hand in first_of_each_side(hands).items():
            if self._wrists[side].get_subscription_count():
                self._wrists[side].publish(messages.wrist(header, hand))
            if self._joints[side].get_subscription_count():
                self._joints[side].publish(messages.joints(header, hand))
        if self._markers.get_subscription_count():
            self._markers.publish(messages.markers(header, hands))
        if self._overlay.get_subscription_count():
            overlay = draw_hands(frame.images[0], hands, eye=frame.rig.eyes[0])
            self._overlay.publish(image_message(header, overlay))
        if self._mask.get_subscription_count():
            self._mask.publish(image_message(header, mask()))
        if settings.view_frame:
            self._place_view(header, settings.view_frame)

    def _place_view(self, header: Header, name: str) -> None:
        if self._view != (header.frame_id, name):
            self._view = header.frame_id, name
            view = self._messages.transform(header, name, np.zeros(3), _OPTICAL_FROM_VIEW)
            self._static_tf.publish(TFMessage(transforms=[view]))
