"""FreiHAND (Zimmermann et al.): right hands with 3D joints."""

import json
from pathlib import Path

import numpy as np

from hand_pose_ros.geometry import Side
from hand_pose_ros.geometry.arrays import Array, Image
from hand_pose_ros.geometry.skeleton import JOINT_COUNT
from hand_pose_ros.recordings.datasets.dataset import (
    Dataset,
    binary_mask,
    first_present,
    parsing,
    pinhole_frame,
    required,
)
from hand_pose_ros.recordings.photos import images_in
from hand_pose_ros.recordings.poses import HandRecord
from hand_pose_ros.recordings.recording import Frame

_SPLITS = ("evaluation", "training")


class FreiHand(Dataset):
    """One split's folder, or the root for the evaluation split if that is there and labelled."""

    @staticmethod
    def recognises(path: Path) -> bool:
        split = _split(path)
        has_images = split.name in _SPLITS and (split / "rgb").is_dir()
        return has_images or any((path / f"{name}_K.json").exists() for name in _SPLITS)

    def _load(self, path: Path) -> Path:
        self._folder = folder = _split(path)
        files = images_in(required(folder / "rgb", "FreiHAND"))
        self._files = [file for file in files if file.stem.isdecimal()]
        self._intrinsics = _read(folder.with_name(f"{folder.name}_K.json"), (-1, 3, 3))
        shape = (len(self._intrinsics), JOINT_COUNT, 3)
        self._joints = _read(folder.with_name(f"{folder.name}_xyz.json"), shape)
        self.frame_count = len(self._files) if len(self._joints) else 0
        return folder.parent

    def frame(self, index: int) -> Frame:
        return pinhole_frame(index, self._files[index], self._intrinsics[self._label(index)])

    def hands(self, index: int) -> tuple[HandRecord, ...]:
        joints = self._joints[self._label(index)]
        projected = joints @ self._intrinsics[self._label(index)].T
        pixels = projected[:, :2] / projected[:, 2:]
        return (HandRecord(side=Side.RIGHT, joints=joints, pixels=pixels),)

    def mask(self, index: int) -> Image | None:
        return binary_mask(self._folder / "mask" / f"{self._label(index):08d}.jpg")

    def _label(self, index: int) -> int:
        """The training images repeat each of the 32,560 hands on four backgrounds."""
        return int(self._files[index].stem) % len(self._joints)


def _split(path: Path) -> Path:
    labelled = [name for name in _SPLITS if (path / f"{name}_xyz.json").exists()]
    return path.absolute() / labelled[0] if labelled else first_present(path.absolute(), _SPLITS)


def _read(file: Path, shape: tuple[int, ...]) -> Array:
    with parsing(file, "FreiHAND"):
        return np.array(json.loads(file.read_bytes()), float).reshape(shape)
