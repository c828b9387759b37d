"""Images and calibrations as rclpy messages."""

from sensor_msgs import msg
from std_msgs.msg import Header

from hand_pose_ros.geometry.arrays import Image
from hand_pose_ros.geometry.calibration import CameraInfo


def image_message(header: Header, image: Image) -> msg.Image:
    """From a grey or BGR image."""
    height, width = image.shape[:2]
    message = msg.Image(
        header=header,
        height=height,
        width=width,
        encoding="mono8" if image.ndim == 2 else "bgr8",
        step=image.size // height,
    )
    # Assigning `data` would copy it again, and anything but an array byte by byte.
    message.data.frombytes(image.ravel().data)
    return message


def info_message(header: Header, info: CameraInfo) -> msg.CameraInfo:
    return msg.CameraInfo(
        header=header,
        width=info.width,
        height=info.height,
        distortion_model=info.distortion_model,
        d=info.d,
        k=info.k,
        r=info.r,
        p=info.p,
    )
