"""Segmented pairs with labels, from our renders or a user's data, and their errors."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

import numpy as np
from tqdm import tqdm

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import Camera, Rig
from hand_pose_ros.geometry.arrays import Array, norm
from hand_pose_ros.networks.bi_pose_ren.paper_crops import JOINTS, WINDOW_SIZE, Window, segment
from hand_pose_ros.networks.files import cache_folder, replacing
from hand_pose_ros.recordings import ReadOptions, open_recording
from training.baselines.bi_pose_ren.studio import studio_sample
from training.datasets import labelled_frames
from training.samples import Sample
from training.synthetic.subjects import Split

PAIR = np.dtype(
    [
        ("pictures", np.uint8, (2, WINDOW_SIZE, WINDOW_SIZE)),
        ("labels", np.float32, (len(JOINTS), 3)),
        ("centre", np.float64, 3),
        ("right_origin", np.float64, 3),
    ]
)

_TEST_SHARE = 0.2
_FEWEST_TO_SPLIT = 5


@dataclass(frozen=True, kw_only=True, eq=False)
class Pairs:
    train: Array
    test: Array
    source: str
    """What they are, for a report."""


def rendered_pairs(train: int, test: int) -> Pairs:
    return Pairs(
        train=_cached_renders("train", train),
        test=_cached_renders("test", test),
        source="infrared renders, tested on other hands than were trained on",
    )


def recorded_pairs(train: Path, test: Path | None, options: ReadOptions | None = None) -> Pairs:
    """Without `test`, the last fifth is held out: shuffling would test on neighbouring frames."""
    pairs, source = _read(train, options)
    if test:
        held_out, test_source = _read(test, options)
        return Pairs(train=pairs, test=held_out, source=f"{source}, tested on {test_source}")
    if len(pairs) < _FEWEST_TO_SPLIT:
        raise InputError(f"expected {_FEWEST_TO_SPLIT} usable frames or more, got {source}")
    end = round(len(pairs) * (1 - _TEST_SHARE))
    return Pairs(train=pairs[:end], test=pairs[end:], source=f"{source}, tested on its last fifth")


def pair_of(sample: Sample) -> Array | None:
    """None unless the thresholds find a hand whose wrist and fingertips are labelled in 3D."""
    if found := segment(sample.rig, sample.images):
        window, pictures = found
        for hand in sample.hands:
            if hand.joints is not None and window.holds(hand.joints[JOINTS]):
                labels = window.encode(hand.joints[JOINTS])
                return np.array((pictures, labels, window.centre, sample.rig.eyes[1].origin), PAIR)
    return None


def mean_labels(pairs: Array) -> Array:
    return np.asarray(pairs["labels"].mean(axis=0, dtype=float))


def errors_mm(pairs: Array, labels: Array) -> Array:
    """(pairs, 6) distances in space between estimated and true labels."""
    # A window's geometry depends on where the eyes are, and not on their lenses.
    camera, errors = Camera.assumed(1, 1), []
    for pair, estimate in zip(pairs, labels, strict=True):
        origin = pair["right_origin"]
        rig = Rig.stereo(camera, camera, right_origin=origin, left_from_right=np.eye(3))
        found, truth = Window(rig, pair["centre"]).decode(np.array([estimate, pair["labels"]]))
        errors.append(1000 * norm(found - truth))
    return np.array(errors)


def _read(path: Path, options: ReadOptions | None) -> tuple[Array, str]:
    frames = 0

    def usable(samples: Iterator[Sample]) -> Iterator[Array]:
        nonlocal frames
        for sample in tqdm(samples, desc=f"segmenting {path.name}", disable=None):
            if not sample.rig.is_stereo:
                raise InputError(f"expected stereo pairs, but {path} has one camera")
            frames += 1
            if (pair := pair_of(sample)) is not None:
                yield pair

    with open_recording(path, options) as recording:
        pairs = np.fromiter(usable(labelled_frames(recording)), PAIR)
    if not len(pairs):
        raise InputError(
            f"none of the {frames} labelled frames of {path} is usable; expected a bright hand on "
            "a dark ground, with a dark sleeve or strap, and 3D truth for the wrist and fingertips"
        )
    return pairs, f"{path.name} ({len(pairs):,} usable of {frames:,} labelled frames)"


def _cached_renders(split: Split, size: int) -> Array:
    path = cache_folder() / "paper-pairs" / f"{split}-{size}.npy"
    if not path.exists():
        pairs = (pair_of(studio_sample(index, split)) for index in count())
        usable = islice((pair for pair in pairs if pair is not None), size)
        with replacing(path) as scratch:
            rows = np.lib.format.open_memmap(scratch, "w+", PAIR, (size,))
            for row, pair in enumerate(tqdm(usable, f"rendering {split}", size, disable=None)):
                rows[row] = pair
            rows.flush()
    return np.load(path, mmap_mode="r")
