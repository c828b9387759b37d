"""Rendered close-ups, cached on disk because rendering takes longer than learning."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.networks.files import cache_folder, replacing
from training.mono.crops import CROP, upright_crop
from training.parallel import on_all_cores
from training.stereo.pairs import PAIR, crop_pair
from training.synthetic import close_up
from training.synthetic.subjects import Split

_RECORD = np.dtype([("pair", PAIR), ("crop", CROP)])
_SHARD = 500


class CachedRenders:
    """Each render as a stereo `pair` and an upright `crop`. Missing ones are rendered first."""

    def __init__(self, split: Split, count: int) -> None:
        self._count = count
        paths = [_path(split, shard) for shard in range(-(-count // _SHARD))]
        missing = [shard for shard, path in enumerate(paths) if not path.exists()]
        on_all_cores(partial(_render_shard, split), missing, f"rendering {split}")
        self._shards = [np.load(path, mmap_mode="r") for path in paths]

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Array]:
        return map(self.__getitem__, range(self._count))

    def __getitem__(self, index: int) -> Array:
        shard, row = divmod(range(self._count)[index], _SHARD)
        return self._shards[shard][row]


def _path(split: Split, shard: int) -> Path:
    return cache_folder() / "close-ups" / f"{split}-{_RECORD.itemsize}-{shard:04}.npy"


def _render_shard(split: Split, shard: int) -> None:
    rng = np.random.default_rng(shard)
    samples = (close_up(shard, index, split) for index in range(_SHARD))
    records = [(crop_pair(sample, rng), upright_crop(sample)) for sample in samples]
    with replacing(_path(split, shard)) as scratch:
        np.save(scratch, np.array(records, _RECORD))
