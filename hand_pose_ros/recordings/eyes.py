"""Takes apart images that hold both eyes, and undoes mirroring."""

from typing import Any

import cv2
import numpy as np

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry.arrays import Image
from hand_pose_ros.recordings.camera_settings import Layout
from hand_pose_ros.recordings.images import byte_planes, decode_samples, has_two_bytes_a_pixel


def split_eyes(image: Image, *, layout: Layout, mirrored: bool) -> tuple[Image, ...]:
    """The one or two eyes in an image, left first."""
    if mirrored:
        image = cv2.flip(image, 1)
    if layout == "separate":
        return (image,)
    width = image.shape[1]
    if width % 2:
        raise InputError(f"an image with layout {layout} must have an even width, got {width}")
    if layout == "side_by_side":
        return image[:, : width // 2], image[:, width // 2 :]
    return np.ascontiguousarray(image[:, 0::2]), np.ascontiguousarray(image[:, 1::2])


def decode_eyes(message: Any, *, layout: Layout, mirrored: bool) -> tuple[Image, ...]:
    """The one or two eyes in an image message, in its own 8 or 16 bits."""
    if layout != "interleaved":
        return split_eyes(decode_samples(message), layout=layout, mirrored=mirrored)
    # Such cameras pose as YUV 4:2:2, with one eye in the place of brightness and one of colour.
    if has_two_bytes_a_pixel(message):
        image = byte_planes(message).reshape(message.height, -1)
    else:
        image = decode_samples(message)
    if image.ndim != 2:
        raise InputError(
            "interleaved eyes must come as YUV 4:2:2 or grey, got colour: "
            "the driver's conversion has mixed them (with usb_cam, set pixel_format to yuyv)"
        )
    return split_eyes(image, layout=layout, mirrored=mirrored)
