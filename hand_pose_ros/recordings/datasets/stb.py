"""The Stereo Hand Pose Tracking Benchmark (Zhang et al.): its Bumblebee pairs."""

import re
from pathlib import Path

import numpy as np

from hand_pose_ros.geometry import Camera, Rig, Side
from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.geometry.skeleton import FINGER_JOINTS, JOINT_COUNT, WRIST
from hand_pose_ros.recordings.datasets.dataset import Dataset, parsing, required
from hand_pose_ros.recordings.photos import name_order, read_image
from hand_pose_ros.recordings.poses import HandRecord
from hand_pose_ros.recordings.recording import Frame, nominal_stamp_ns

_CAMERA = Camera(width=640, height=480, fx=822.79041, fy=822.79041, cx=318.47345, cy=250.31296)
_BASELINE = 0.120054
_ORDER = np.array([WRIST, *FINGER_JOINTS[::-1].flat])
"""STB goes from the little finger to the thumb. Its first joint is the palm's centre."""
_LEFT_IMAGE = re.compile(r"BB_left_([0-9]+)\.png")
_PAUSE_NS = 3600 * 10**9
"""Between the starts of sequences, so that no hand is tracked from one into the next."""


class Stb(Dataset):
    """The whole set, or one sequence's folder of images."""

    unrelated = False

    @staticmethod
    def recognises(path: Path) -> bool:
        patterns = ("BB_left_*.png", "images/*/BB_left_*.png", "labels/*_BB.mat")
        return any(next(path.glob(pattern), None) for pattern in patterns)

    def _load(self, path: Path) -> Path:
        is_sequence = any(path.glob("BB_left_*.png"))
        root = path.resolve().parents[1] if is_sequence else path
        sequences = [path.resolve()] if is_sequence else required(root / "images", "STB").glob("*/")
        self._items: list[tuple[Path, int, Array]] = []
        for position, folder in enumerate(sorted(sequences)):
            joints = _read_labels(root / "labels" / f"{folder.name}_BB.mat")
            for file in sorted(folder.iterdir(), key=name_order):
                if (match := _LEFT_IMAGE.fullmatch(file.name)) and int(match[1]) < len(joints):
                    stamp_ns = position * _PAUSE_NS + nominal_stamp_ns(int(match[1]))
                    self._items.append((file, stamp_ns, joints[int(match[1])]))
        self.frame_count = len(self._items)
        right_origin = np.array([_BASELINE, 0.0, 0.0])
        pair = Rig.stereo(_CAMERA, _CAMERA, right_origin=right_origin, left_from_right=np.eye(3))
        self.rig = pair.left_only() if self._options.mono else pair
        return root

    def frame(self, index: int) -> Frame:
        left, stamp_ns, _ = self._items[index]
        files = (left, left.with_name(left.name.replace("left", "right")))[: len(self.rig.eyes)]
        images = tuple(map(read_image, files))
        return Frame(index=index, stamp_ns=stamp_ns, images=images, rig=self.rig)

    def sequence(self, index: int) -> str:
        return self._items[index][0].parent.name

    def palm_centre(self, index: int) -> Array:
        """The point that STB labels in place of the wrist."""
        return self._items[index][2][WRIST]

    def hands(self, index: int) -> tuple[HandRecord, ...]:
        joints = self._items[index][2].copy()
        joints[WRIST] = np.nan
        return (HandRecord(side=Side.LEFT, joints=joints, pixels=_CAMERA.project(joints)),)


def _read_labels(file: Path) -> Array:
    from scipy.io import loadmat

    with parsing(file, "STB"):
        labels = loadmat(file)["handPara"].reshape(3, JOINT_COUNT, -1)
    return labels.T[:, _ORDER] / 1000
