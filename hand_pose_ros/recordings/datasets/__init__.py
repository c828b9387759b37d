"""Public data sets, read in their publishers' layouts."""

from pathlib import Path

from hand_pose_ros.recordings.datasets.dataset import Dataset
from hand_pose_ros.recordings.datasets.freihand import FreiHand
from hand_pose_ros.recordings.datasets.onehand10k import OneHand10K
from hand_pose_ros.recordings.datasets.rhd import Rhd
from hand_pose_ros.recordings.datasets.stb import Stb
from hand_pose_ros.recordings.datasets.thuhand17 import ThuHand17
from hand_pose_ros.recordings.options import ReadOptions

__all__ = ["Dataset", "open_dataset"]

_KINDS: tuple[type[Dataset], ...] = (Stb, Rhd, OneHand10K, FreiHand, ThuHand17)


def open_dataset(path: Path, options: ReadOptions) -> Dataset | None:
    """The set that the path holds some part of, if any. A part that is missing is then named."""
    kind = next((kind for kind in _KINDS if kind.recognises(path)), None)
    return kind(path, options) if kind else None
