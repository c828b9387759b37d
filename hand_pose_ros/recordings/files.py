"""Recordings made of videos or image files."""

import logging
import math
from collections.abc import Generator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Self

from hand_pose_ros.errors import CalibrationError, InputError
from hand_pose_ros.recordings.optics import Optics
from hand_pose_ros.recordings.options import ReadOptions
from hand_pose_ros.recordings.photos import IMAGE_SUFFIXES, PhotoReader, images_in
from hand_pose_ros.recordings.pose_files import read_poses_by_frame
from hand_pose_ros.recordings.poses import Truth
from hand_pose_ros.recordings.recording import Frame, Recording
from hand_pose_ros.recordings.video import VIDEO_SUFFIXES, VideoReader

log = logging.getLogger(__name__)

_EYES = ("left", "right")
_RATE_TOLERANCE = 0.01


class FileRecording(Recording):
    """For each eye a video, a folder of images or one image. The eyes are paired in order."""

    def __init__(
        self,
        eyes: Sequence[Path],
        options: ReadOptions,
        *,
        calibration: Sequence[Path] = (),
        truth_file: Path | None = None,
    ) -> None:
        calibration = options.calibration or calibration
        self._readers = [_reader(path) for path in eyes]
        self._optics = Optics(calibration, options)
        self._truth_file = truth_file
        self.rate, self.frame_count = self._readers[0].rate, self._readers[0].count
        self.unrelated = options.photos
        images = (file for reader in self._readers for file in reader.files)
        self.sources = (*images, *calibration, *([truth_file] if truth_file else []))
        if len(eyes) == 2:
            _check_pair(*self._readers)

    @classmethod
    def from_folder(cls, folder: Path, options: ReadOptions) -> Self:
        """A recording folder, or failing that a plain folder of images."""
        left, right = (_find_eye(folder, name) for name in _EYES)
        if right and not left:
            raise InputError(f"{folder} has {right.name} but neither left.mp4 nor a folder left/")
        if not holds_images(folder):
            raise InputError(
                f"{folder} holds no images: expected left.mp4, a folder left/, image files, "
                "a bag's .mcap or .db3 files, or a data set in its publisher's layout"
            )
        if right and options.layout != "separate":
            raise InputError(f"{folder} has {right.name}, so its layout is not {options.layout}")
        eyes = [left or folder, *([right] if right and not options.mono else [])]
        is_pair = len(eyes) == 2 or (options.layout != "separate" and not options.mono)
        wanted = [folder / f"{name}.yaml" for name in _EYES[: 1 + is_pair]]
        missing = [path for path in wanted if not path.exists()]
        if is_pair and missing and not options.calibration:
            raise CalibrationError(
                f"a stereo pair needs both eyes' calibrations, but {missing[0]} is missing. "
                "Give --calibration LEFT.yaml RIGHT.yaml, or --mono for the left eye alone"
            )
        truth = folder / "truth.jsonl"
        recording = cls(
            eyes,
            options,
            calibration=[] if missing else wanted,
            truth_file=truth if truth.exists() else None,
        )
        # What this run leaves unread is still part of the recording.
        recording.sources += (*([right] if right else []), *folder.glob("*.yaml"))
        return recording

    def __iter__(self) -> Generator[Frame]:
        for index, shots in enumerate(zip_longest(*self._readers)):
            if None in shots:
                shorter = self._readers[shots.index(None)].path
                log.warning("%s ends after %d frames, before the other eye", shorter, index)
                return
            yield self._optics.frame(index, shots[0][0], tuple(image for _, image in shots))

    def truth(self) -> Truth | None:
        return read_poses_by_frame(self._truth_file) if self._truth_file else None


def holds_images(folder: Path) -> bool:
    return bool(_find_eye(folder, "left") or images_in(folder))


def _reader(path: Path) -> PhotoReader | VideoReader:
    is_photos = path.is_dir() or path.suffix.lower() in IMAGE_SUFFIXES
    return PhotoReader(path) if is_photos else VideoReader(path)


def _find_eye(folder: Path, name: str) -> Path | None:
    suffixes = ("", *VIDEO_SUFFIXES, *IMAGE_SUFFIXES)
    found = sorted(
        path
        for path in folder.iterdir()
        if path.stem.lower() == name and path.suffix.lower() in suffixes
    )
    if len(found) > 1:
        raise InputError(f"{folder} has both {found[0].name} and {found[1].name}; keep one")
    return found[0] if found else None


def _check_pair(left: PhotoReader | VideoReader, right: PhotoReader | VideoReader) -> None:
    """Eyes that are out of step would give wrong depths, and nothing later would show why."""
    if isinstance(left, PhotoReader) or isinstance(right, PhotoReader):
        if left.count and right.count and left.count != right.count:
            raise InputError(
                f"the eyes are paired in name order, but {left.path} has {left.count} images "
                f"and {right.path} has {right.count}"
            )
    elif not math.isclose(left.rate, right.rate, rel_tol=_RATE_TOLERANCE):
        raise InputError(
            f"the eyes are paired frame by frame, but {left.path} runs at {left.rate:.4g} Hz "
            f"and {right.path} at {right.rate:.4g} Hz"
        )
