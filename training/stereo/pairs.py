"""Stereo crops of one hand with their labels, as Bi-Pose-REN's regions are cut from."""

import numpy as np
from numpy.random import Generator

from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.geometry.crops import parallax_of
from hand_pose_ros.geometry.skeleton import JOINT_COUNT, hand_length
from hand_pose_ros.networks.bi_pose_ren.regions import (
    CROP_SIZE,
    CROP_SPAN,
    aim_crops,
    sample_grey,
)
from training.samples import Sample

PAIR = np.dtype(
    [
        ("crops", np.uint8, (2, CROP_SIZE, CROP_SIZE)),
        ("truth", np.float32, (JOINT_COUNT, 3)),
        ("parallax", np.float32),
        ("mm_per_pixel", np.float32),
    ]
)
"""`truth` is in the crops' stereo coordinates."""


def crop_pair(sample: Sample, rng: Generator) -> Array:
    """The first hand, framed as imperfectly as a tracker would frame it."""
    joints = sample.hands[0].joints
    assert joints is not None
    middle = joints.mean(axis=0)
    framed = middle + (joints - middle) * rng.uniform(0.88, 1.1) + rng.normal(0, 0.004, 3)
    crops = aim_crops(sample.rig, framed)
    mm_per_pixel = 1e3 * CROP_SPAN * hand_length(framed) / CROP_SIZE
    grey, parallax = sample_grey(crops, sample.images), parallax_of(sample.rig, middle)
    return np.array((grey, crops.encode(joints), parallax, mm_per_pixel), PAIR)
