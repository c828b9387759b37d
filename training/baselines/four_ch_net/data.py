"""What the published networks train and are tested on: our renders, or a user's labelled data."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import Rig
from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.geometry.skeleton import MIDDLE_KNUCKLE, WRIST
from hand_pose_ros.recordings.datasets.stb import Stb
from training.datasets import Samples
from training.mono.crops import upright_crop
from training.pictures.picture import Picture
from training.render_cache import CachedRenders
from training.samples import Sample
from training.synthetic.subjects import Split

_STB_TEST_SEQUENCES = "B1"
_MOST_DRAWS = 200


@dataclass(frozen=True, kw_only=True)
class Pool[T]:
    """Items that are read when they are asked for. `read` gives those of one frame."""

    name: str
    rows: Sequence[int]
    read: Callable[[int], Sequence[T]]
    need: str = ""
    """What a frame must have to give an item."""

    def draw(self, rng: Generator) -> T:
        for _ in range(_MOST_DRAWS):
            if items := self.read(self.rows[int(rng.integers(len(self.rows)))]):
                return items[int(rng.integers(len(items)))]
        raise self._unusable()

    def spread(self, count: int) -> Iterator[T]:
        """The items of at most `count` frames, evenly spaced."""
        picks = np.unique(np.linspace(0, len(self.rows) - 1, count).round().astype(int))
        items = (item for pick in picks for item in self.read(self.rows[pick]))
        if (first := next(items, None)) is None:
            raise self._unusable()
        yield first
        yield from items

    def _unusable(self) -> InputError:
        return InputError(f"expected frames with {self.need}, but found none in {self.name}")


def held_pool[T](name: str, items: Sequence[T]) -> Pool[T]:
    return Pool(name=name, rows=range(len(items)), read=lambda row: [items[row]])


def rendered_crops(split: Split, count: int) -> Pool[Array]:
    renders = CachedRenders(split, count)
    return Pool(name="our renders", rows=range(count), read=lambda row: [renders[row]["crop"]])


def recorded_crops(data: Path, test_data: Path | None) -> list[Pool[Array]]:
    return _pools(data, test_data, _crops, "a hand's side and all 21 joints in 3D")


def recorded_pictures(data: Path, test_data: Path | None) -> list[Pool[Picture]]:
    return _pools(data, test_data, _pictures, "a mask")


def _pools[T](
    data: Path,
    test_data: Path | None,
    convert: Callable[[Samples, int], Sequence[T]],
    need: str,
) -> list[Pool[T]]:
    """One to train on and one to test on."""

    def pool(name: str, samples: Samples, rows: Sequence[int]) -> Pool[T]:
        if not len(rows):
            raise InputError(f"{data} is too small to split; give test_data as well")
        return Pool(name=name, rows=rows, read=lambda row: convert(samples, row), need=need)

    samples = Samples(data)
    rows = np.arange(len(samples))
    if test_data:
        tests = Samples(test_data)
        return [
            pool(data.name, samples, rows.tolist()),
            pool(test_data.name, tests, range(len(tests))),
        ]
    is_test, part = rows >= 0.8 * len(rows), "last fifth"
    if isinstance(stb := samples.dataset, Stb):
        is_test = np.array(
            [stb.sequence(row).startswith(_STB_TEST_SEQUENCES) for row in rows.tolist()]
        )
        part = f"{_STB_TEST_SEQUENCES} sequences"
    return [
        pool(data.name, samples, rows[~is_test].tolist()),
        pool(f"the {part} of {data.name}", samples, rows[is_test].tolist()),
    ]


def _pictures(samples: Samples, row: int) -> list[Picture]:
    sample = samples[row]
    return [Picture.of_sample(sample)] if sample.masks else []


def _crops(samples: Samples, row: int) -> list[Array]:
    """The most prominent hand, as each eye sees it."""
    sample = samples[row]
    if not sample.hands:
        return []
    number = 0
    if sample.masks:
        areas = np.bincount(sample.masks[0].ravel(), minlength=len(sample.hands) + 1)
        number = int(areas[1 : len(sample.hands) + 1].argmax())
    hand = sample.hands[number]
    if hand.joints is None or hand.side is None:
        return []
    joints = hand.joints.copy()
    if isinstance(samples.dataset, Stb):
        joints[WRIST] = 2 * samples.dataset.palm_centre(row) - joints[MIDDLE_KNUCKLE]
    if not np.isfinite(joints).all():
        return []
    crops = []
    for index, eye in enumerate(sample.rig.eyes):
        seen = replace(hand, joints=(joints - eye.origin) @ eye.rig_from_eye)
        alone = Sample(
            images=sample.images[index : index + 1],
            rig=Rig.mono(eye.camera),
            hands=(seen,) * (number + 1),
            masks=sample.masks and sample.masks[index : index + 1],
        )
        crops.append(upright_crop(alone, hand=number))
    return crops
