"""Upright crops of one hand with their labels, a little wider than 4CHNet's input."""

from dataclasses import replace

import cv2
import numpy as np

from hand_pose_ros.geometry import Side
from hand_pose_ros.geometry.arrays import Array, norm, unit
from hand_pose_ros.geometry.skeleton import JOINT_COUNT
from hand_pose_ros.networks.four_ch_net.framing import as_colour, frame_hand
from training.samples import Sample

STORED_SIZE = 256
"""Leaves room to frame the hand imperfectly."""
MASK_SIZE = STORED_SIZE // 2

CROP = np.dtype(
    [
        ("image", np.uint8, (STORED_SIZE, STORED_SIZE, 3)),
        ("mask", np.uint8, (MASK_SIZE, MASK_SIZE)),
        ("has_mask", np.bool_),
        ("points", np.float32, (JOINT_COUNT, 3)),
        ("is_right", np.bool_),
        ("mm_per_pixel", np.float32),
    ]
)
"""`points` are columns, rows and depths beyond the joints' mean, all in pixels."""


def upright_crop(sample: Sample, *, hand: int = 0) -> Array:
    """One of a sample's hands in the left eye, framed as the tracker frames it."""
    labels, eye = sample.hands[hand], sample.rig.eyes[0]
    assert labels.joints is not None
    crop = frame_hand(eye, unit(labels.joints))
    margin = (STORED_SIZE - crop.size) / 2
    widening = np.array([[1, 0, margin], [0, 1, margin], [0, 0, 1]])
    crop = replace(crop, pixel_from_ray=widening @ crop.pixel_from_ray, size=STORED_SIZE)

    mask: Array = np.zeros((MASK_SIZE, MASK_SIZE), np.uint8)
    if sample.masks:
        covered = crop.sample(np.where(sample.masks[0] == hand + 1, 255, 0).astype(np.uint8))
        mask = cv2.resize(covered, mask.shape, interpolation=cv2.INTER_AREA)
    log_ranges = np.log(norm(labels.joints))
    depths = (log_ranges - log_ranges.mean()) / crop.pixel_angle
    return np.array(
        (
            as_colour(crop.sample(sample.images[0])),
            mask,
            sample.masks is not None,
            np.c_[crop.project(labels.joints), depths],
            labels.side is Side.RIGHT,
            1e3 * np.exp(log_ranges.mean()) * crop.pixel_angle,
        ),
        CROP,
    )
