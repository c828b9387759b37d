"""Rendered crop pairs, cached on disk because rendering takes longer than learning."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.geometry.crops import parallax_of
from hand_pose_ros.geometry.skeleton import JOINT_COUNT, hand_length
from hand_pose_ros.networks.bi_pose_ren.regions import (
    CROP_SIZE,
    CROP_SPAN,
    aim_crops,
    sample_grey,
)
from hand_pose_ros.networks.files import cache_folder, replacing
from training.samples import Sample
from training.synthetic import close_up
from training.synthetic.subjects import Split

PAIR = np.dtype(
    [
        ("crops", np.uint8, (2, CROP_SIZE, CROP_SIZE)),
        ("truth", np.float32, (JOINT_COUNT, 3)),
        ("parallax", np.float32),
        ("mm_per_pixel", np.float32),
    ]
)
"""`truth` is in the crops' stereo coordinates."""

SHARD = 500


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


def rendered_pairs(split: Split, count: int) -> Sequence[Array]:
    """Memory-mapped shards that hold at least `count` pairs; missing ones are rendered."""
    paths = [
        cache_folder() / "stereo-pairs" / f"{split}-{shard:04}.npy"
        for shard in range(-(-count // SHARD))
    ]
    missing = [shard for shard, path in enumerate(paths) if not path.exists()]
    for shard in tqdm(missing, desc=f"rendering {split} pairs", unit="shard", disable=not missing):
        _render_shard(paths[shard], split, shard)
    return [np.load(path, mmap_mode="r") for path in paths]


def _render_shard(path: Path, split: Split, shard: int) -> None:
    rng = np.random.default_rng(shard)
    pairs = [crop_pair(close_up(shard, index, split), rng) for index in range(SHARD)]
    with replacing(path) as scratch:
        np.save(scratch, np.array(pairs))
