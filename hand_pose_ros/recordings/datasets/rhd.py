"""The Rendered Handpose Dataset (Zimmermann and Brox)."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np

from hand_pose_ros.geometry import Side
from hand_pose_ros.geometry.arrays import Array, Image
from hand_pose_ros.geometry.skeleton import FINGER_JOINTS, JOINT_COUNT, WRIST
from hand_pose_ros.recordings.datasets.dataset import (
    Dataset,
    first_present,
    parsing,
    pinhole_frame,
    read_mask,
    required,
)
from hand_pose_ros.recordings.poses import HandRecord
from hand_pose_ros.recordings.recording import Frame

_SPLITS = ("evaluation", "training")
_SIDES = (Side.LEFT, Side.RIGHT)
_ORDER = np.array([WRIST, *FINGER_JOINTS[:, ::-1].flat])
"""RHD goes from each finger's tip to its base."""
_MASK_VALUES = {Side.LEFT: slice(2, 18), Side.RIGHT: slice(18, 34)}
_PICKLE_PARTS = {
    ("_codecs", "encode"),
    ("numpy", "dtype"),
    ("numpy", "ndarray"),
    ("numpy._core.multiarray", "_reconstruct"),
    ("numpy._core.multiarray", "scalar"),
    ("numpy._core.numeric", "_frombuffer"),
}


class Rhd(Dataset):
    """One split's folder, or the root for the evaluation split."""

    @staticmethod
    def recognises(path: Path) -> bool:
        split = first_present(path, _SPLITS)
        has_folders = (split / "color").is_dir() and (split / "mask").is_dir()
        return has_folders or any((split / f"anno_{name}.pickle").exists() for name in _SPLITS)

    def _load(self, path: Path) -> Path:
        self._folder = folder = first_present(path, _SPLITS)
        file = next(folder.glob("anno_*.pickle"), folder / f"anno_{folder.resolve().name}.pickle")
        present = {image.name for image in required(folder / "color", "RHD").iterdir()}
        with parsing(file, "RHD"), file.open("rb") as stream:
            self._items = [
                (f"{key:05d}.png", np.reshape(labels["K"], (3, 3)), _hands(labels))
                for key, labels in sorted(_ArraysOnly(stream, encoding="latin1").load().items())
                if f"{key:05d}.png" in present
            ]
        self.frame_count = len(self._items)
        return folder

    def frame(self, index: int) -> Frame:
        name, intrinsics, _ = self._items[index]
        return pinhole_frame(index, self._folder / "color" / name, intrinsics)

    def hands(self, index: int) -> tuple[HandRecord, ...]:
        return self._items[index][2]

    def mask(self, index: int) -> Image | None:
        parts = read_mask(self._folder / "mask" / self._items[index][0])
        numbers = np.zeros(256, np.uint8)
        for number, hand in enumerate(self.hands(index), start=1):
            assert hand.side
            numbers[_MASK_VALUES[hand.side]] = number
        return None if parts is None else numbers[parts]


def _hands(labels: dict[str, Array]) -> tuple[HandRecord, ...]:
    """Those that have a joint in the picture."""
    both = (
        np.asarray(labels[name], float).reshape(2, JOINT_COUNT, 3)[:, _ORDER]
        for name in ("xyz", "uv_vis")
    )
    return tuple(
        HandRecord(side=side, joints=joints, pixels=seen[:, :2])
        for side, joints, seen in zip(_SIDES, *both, strict=True)
        if seen[:, 2].any()
    )


class _ArraysOnly(pickle.Unpickler):
    """A pickle may name any function to run. This one gets only those that build arrays."""

    def find_class(self, module: str, name: str) -> Any:
        module = module.replace("numpy.core.", "numpy._core.")
        if (module, name) not in _PICKLE_PARTS:
            raise pickle.UnpicklingError(f"it asks for {module}.{name}, which is not an array")
        return super().find_class(module, name)
