"""Publishes decoded frames as a camera driver would."""

from collections.abc import Callable
from functools import partial

from rclpy.node import Node
from rclpy.qos import QoSProfile
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage

from hand_pose_ros.geometry import Rig
from hand_pose_ros.geometry.calibration import camera_infos
from hand_pose_ros.message_types import make_live
from hand_pose_ros.messages import Messages
from hand_pose_ros.nodes.image_messages import image_message, info_message
from hand_pose_ros.nodes.tf_listener import STATIC_TF_QOS
from hand_pose_ros.recordings import Frame

IMAGE_TOPICS = ("left/image_raw", "right/image_raw")
_INFO_TOPICS = ("left/camera_info", "right/camera_info")


class FramePublisher:
    def __init__(self, node: Node, *, eyes: int, qos: QoSProfile | int = 5) -> None:
        self._images = [node.create_publisher(Image, name, qos) for name in IMAGE_TOPICS[:eyes]]
        self._infos = [node.create_publisher(CameraInfo, name, qos) for name in _INFO_TOPICS[:eyes]]
        self._static_tf = node.create_publisher(TFMessage, "/tf_static", STATIC_TF_QOS)
        self._messages = Messages(make_live)
        self._rig: Rig | None = None

    @property
    def is_heard(self) -> bool:
        """Whether the left image has a subscriber."""
        return self._images[0].get_subscription_count() > 0

    def publish(self, frame: Frame) -> None:
        for publish_image in self.prepare(frame):
            publish_image()

    def prepare(self, frame: Frame) -> list[Callable[[], None]]:
        """Publish the frame's calibration, and return what publishes each of its images."""
        names = frame.frame_id, f"{frame.frame_id}_right"
        headers = [self._messages.header(frame.stamp_ns, name) for name in names]
        if frame.rig is not self._rig:
            self._rig, self._calibration = frame.rig, camera_infos(frame.rig)
            if frame.rig.is_stereo:
                right = frame.rig.eyes[1]
                turn = Rotation.from_matrix(right.rig_from_eye).as_quat()
                link = self._messages.transform(headers[0], names[1], right.origin, turn)
                self._static_tf.publish(TFMessage(transforms=[link]))
        for publisher, header, info in zip(self._infos, headers, self._calibration, strict=False):
            publisher.publish(info_message(header, info))
        return [
            partial(publisher.publish, image_message(header, image))
            for publisher, header, image in zip(self._images, headers, frame.images, strict=False)
            if image is not None
        ]
