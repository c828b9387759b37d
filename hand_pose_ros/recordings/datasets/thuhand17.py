"""ThuHand17 (Wei et al.): Leap Motion pairs with the wrist and fingertips in both eyes."""

from pathlib import Path, PurePosixPath

import numpy as np

from hand_pose_ros.errors import CalibrationError
from hand_pose_ros.geometry.skeleton import JOINT_COUNT, TIPS, WRIST
from hand_pose_ros.recordings.datasets.dataset import Dataset, parsing
from hand_pose_ros.recordings.optics import Optics
from hand_pose_ros.recordings.photos import read_image
from hand_pose_ros.recordings.poses import HandRecord
from hand_pose_ros.recordings.recording import Frame, nominal_stamp_ns

_LISTS = ("test_image.txt", "train_image.txt")
_JOINTS = [WRIST, *TIPS]


class ThuHand17(Dataset):
    """One list of images, or the root for the test list. The set has no calibration of its own."""

    @staticmethod
    def recognises(path: Path) -> bool:
        names = (*_LISTS, "test_label.txt", "train_label.txt")
        return path.name in _LISTS or any((path / name).exists() for name in names)

    def _load(self, path: Path) -> Path:
        if path.is_dir():
            path = next(
                (path / name for name in _LISTS if (path / name).exists()), path / _LISTS[0]
            )
        self._root = root = path.parent
        with parsing(path, "ThuHand17"):
            lines = path.read_text(encoding="utf-8-sig").replace("\\", "/").splitlines()
            self._names = [PurePosixPath(line.split()[0]) for line in lines if line.strip()]
        with parsing(path.with_name(path.name.replace("image", "label")), "ThuHand17") as file:
            numbers = file.read_text(encoding="utf-8-sig").replace(",", " ").split()
            self._labels = np.array(numbers, float).reshape(len(self._names), len(_JOINTS), 3)
        calibration = self._options.calibration or [root / "left.yaml", root / "right.yaml"]
        if not all(file.exists() for file in calibration):
            raise CalibrationError(
                "ThuHand17 comes without a calibration: give that of its rectified images with "
                f"--calibration, or put left.yaml and right.yaml in {root}"
            )
        self._optics = Optics(calibration, self._options)
        self.frame_count = len(self._names)
        if self.frame_count:
            pair = Optics(calibration, self._options.model_copy(update={"mono": False}))
            self._pair = pair.frame(0, 0, self.frame(0).images[:1] * 2).rig
        return root

    def frame(self, index: int) -> Frame:
        name = self._names[index]
        stem = name.name.removesuffix(".png").removesuffix("_left").removesuffix("_right")
        files = [self._root / name.with_name(f"{stem}_{eye}.png") for eye in ("left", "right")]
        return self._optics.frame(index, nominal_stamp_ns(index), list(map(read_image, files)))

    def hands(self, index: int) -> tuple[HandRecord, ...]:
        left, right = np.full((2, JOINT_COUNT, 2), np.nan)
        left[_JOINTS], right[_JOINTS] = self._labels[index][:, ::2], self._labels[index][:, 1:]
        rays = (eye.rays(seen) for eye, seen in zip(self._pair.eyes, (left, right), strict=True))
        return (HandRecord(joints=self._pair.triangulate(*rays), pixels=left),)
