"""OneHand10K (Wang, Peng and Liu): photos with 2D joints."""

from pathlib import Path

import numpy as np

from hand_pose_ros.geometry.arrays import Array, Image
from hand_pose_ros.geometry.skeleton import JOINT_COUNT
from hand_pose_ros.recordings.datasets.dataset import (
    Dataset,
    binary_mask,
    first_present,
    parsing,
    required,
)
from hand_pose_ros.recordings.optics import Optics
from hand_pose_ros.recordings.photos import read_image
from hand_pose_ros.recordings.poses import HandRecord
from hand_pose_ros.recordings.recording import Frame, nominal_stamp_ns

_SPLITS = ("Test", "Train")


class OneHand10K(Dataset):
    """One split's folder, or the root for the test split."""

    @staticmethod
    def recognises(path: Path) -> bool:
        split = first_present(path, _SPLITS)
        has_images = split.name in _SPLITS and (split / "source").is_dir()
        return has_images or (split / "label_joint.txt").exists()

    def _load(self, path: Path) -> Path:
        self._folder = folder = first_present(path, _SPLITS)
        required(folder / "source", "OneHand10K")
        with parsing(folder / "label_joint.txt", "OneHand10K") as file:
            lines = file.read_text(encoding="utf-8-sig").splitlines()
            self._items = [_parse(line) for line in lines if line.strip()]
        self._optics = Optics((), self._options)
        self.frame_count = len(self._items)
        return folder

    def frame(self, index: int) -> Frame:
        image = read_image(self._folder / "source" / self._items[index][0])
        return self._optics.frame(index, nominal_stamp_ns(index), [image])

    def hands(self, index: int) -> tuple[HandRecord, ...]:
        return tuple(HandRecord(pixels=pixels) for pixels in self._items[index][1])

    def mask(self, index: int) -> Image | None:
        name = self._folder / "mask" / self._items[index][0]
        return binary_mask(name if name.exists() else name.with_suffix(".png"))


def _parse(line: str) -> tuple[str, Array]:
    name, _width, _height, _hand_count, *numbers = line.strip().rstrip(",").split(",")
    pixels = np.array(numbers, float).reshape(-1, JOINT_COUNT, 2)
    pixels[(pixels == -1).any(axis=-1)] = np.nan
    return name.strip(), pixels
