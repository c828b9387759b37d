"""A recording whose frames and labels can be read in any order."""

from abc import abstractmethod
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import Camera, Rig
from hand_pose_ros.geometry.arrays import Array, Image
from hand_pose_ros.recordings.options import ReadOptions
from hand_pose_ros.recordings.photos import read_image
from hand_pose_ros.recordings.poses import HandRecord, PoseFrame, Truth
from hand_pose_ros.recordings.recording import Frame, Recording, nominal_stamp_ns


class Dataset(Recording):
    frame_count: int
    unrelated = True

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.unrelated = self.unrelated or options.photos
        self._options = options
        self.sources = (self._load(path), *options.calibration)
        if not self.frame_count:
            raise InputError(f"{path} holds no labelled image")

    @staticmethod
    @abstractmethod
    def recognises(path: Path) -> bool: ...

    @abstractmethod
    def _load(self, path: Path) -> Path:
        """Read the labels and set `frame_count`. The folder that holds all that is read."""

    @abstractmethod
    def frame(self, index: int) -> Frame: ...

    @abstractmethod
    def hands(self, index: int) -> tuple[HandRecord, ...]: ...

    def mask(self, index: int) -> Image | None:
        """For the left image: k + 1 on `hands(index)[k]`, else 0. None where the set has none."""
        return None

    def __iter__(self) -> Generator[Frame]:
        yield from map(self.frame, range(self.frame_count))

    def truth(self) -> Truth:
        return {i: PoseFrame(frame=i, hands=self.hands(i)) for i in range(self.frame_count)}


def pinhole_frame(index: int, file: Path, intrinsics: Array) -> Frame:
    image = read_image(file)
    (fx, _, cx), (_, fy, cy), _ = intrinsics.tolist()
    camera = Camera(width=image.shape[1], height=image.shape[0], fx=fx, fy=fy, cx=cx, cy=cy)
    stamp_ns = nominal_stamp_ns(index)
    return Frame(index=index, stamp_ns=stamp_ns, images=(image,), rig=Rig.mono(camera))


def read_mask(file: Path) -> Image | None:
    if not file.exists():
        return None
    image = read_image(file)
    return image if image.ndim == 2 else image[..., 0]


def binary_mask(file: Path) -> Image | None:
    mask = read_mask(file)
    # Some are JPEG, whose edges ring; others hold only 0 and 1.
    return None if mask is None else (mask > mask.max() / 2).astype(np.uint8)


def first_present(folder: Path, names: Sequence[str]) -> Path:
    """The first of these in the folder, or else the folder."""
    return next((folder / name for name in names if (folder / name).is_dir()), folder)


def required(path: Path, name: str) -> Path:
    if not path.exists():
        raise InputError(f"this looks like {name}, but {path} is missing")
    return path


@contextmanager
def parsing(file: Path, name: str) -> Iterator[Path]:
    required(file, name)
    try:
        yield file
    except InputError:
        raise
    except Exception as error:  # pickle, scipy and numpy each fail in ways of their own
        raise InputError(f"{file} is not in {name}'s format: {error!r:.200}") from None
