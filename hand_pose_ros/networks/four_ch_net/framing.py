"""The `fast` 4CHNet's input, framed the same way in training and in tracking."""

import cv2
import numpy as np

from hand_pose_ros.geometry.arrays import Array, Image, cross, unit
from hand_pose_ros.geometry.crops import Crop
from hand_pose_ros.geometry.rig import Eye
from hand_pose_ros.geometry.skeleton import JOINT_COUNT, WRIST
from hand_pose_ros.networks.four_ch_net import SIZE

# The framing that 4CHNet's trunk was trained on: the hand without its outer joints,
# upright, in a square twice as large and moved towards the fingertips.
_FRAMED_JOINTS = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]
_UP_FROM_JOINTS = np.zeros(JOINT_COUNT)
_UP_FROM_JOINTS[[WRIST, 5, 9, 13]] = (-1, 0.25, 0.5, 0.25)
_CROP_SIDE = 2.0
_CROP_ADVANCE = 0.1


def frame_hand(eye: Eye, rays: Array) -> Crop:
    """The crop for a hand whose joints lie along unit rays from the eye."""
    forward = unit(rays[_FRAMED_JOINTS].sum(axis=0))
    right = unit(cross(forward, _UP_FROM_JOINTS @ rays))
    up = cross(right, forward)
    flat = rays[_FRAMED_JOINTS] @ np.array([right, up, forward]).T
    flat = flat[:, :2] / np.maximum(flat[:, 2:], 0.1)
    low, high = flat.min(axis=0), flat.max(axis=0)
    x, y = (low + high) / 2 + (0, _CROP_ADVANCE * (high[1] - low[1]))
    span = _CROP_SIDE * float((high - low).max())
    return Crop.aimed(eye, forward=forward + x * right + y * up, up=up, span=span, size=SIZE)


def as_colour(image: Image) -> Image:
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image
