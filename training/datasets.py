"""Training samples from anything that has labels: a public data set or a recording with truth."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import Rig
from hand_pose_ros.geometry.arrays import Image
from hand_pose_ros.geometry.skeleton import JOINT_COUNT
from hand_pose_ros.recordings import Frame, ReadOptions, Recording, open_recording
from hand_pose_ros.recordings.datasets import Dataset
from hand_pose_ros.recordings.poses import HandRecord
from training.samples import LabelledHand, Sample


class Samples:
    """The labelled frames at a path, in any order.

    A data set is read from disk as it is asked for. A recording, which can only be read from its
    start, is held in memory.
    """

    def __init__(self, path: Path, options: ReadOptions | None = None) -> None:
        with open_recording(path, options) as recording:
            self.dataset = recording if isinstance(recording, Dataset) else None
            self._held = [] if self.dataset else list(labelled_frames(recording))
        if not len(self):
            raise InputError(
                f"{path} has no labelled frame; expected a data set, or a folder with truth.jsonl"
            )

    def __len__(self) -> int:
        return self.dataset.frame_count if self.dataset else len(self._held)

    def __getitem__(self, index: int) -> Sample:
        index = range(len(self))[index]
        if dataset := self.dataset:
            return _sample(dataset.frame(index), dataset.hands(index), dataset.mask(index))
        return self._held[index]


def labelled_frames(recording: Recording) -> Iterator[Sample]:
    """The frames that the recording's truth speaks of, in order and one at a time."""
    if truth := recording.truth():
        for frame in recording:
            if frame.index in truth:
                yield _sample(frame, truth[frame.index].hands)


def _sample(frame: Frame, records: Sequence[HandRecord], left_mask: Image | None = None) -> Sample:
    images = tuple(image for image in frame.images if image is not None)
    rig = Rig(frame.rig.eyes[: len(images)])
    return Sample(
        images=images,
        rig=rig,
        hands=tuple(_hand(record, rig) for record in records),
        masks=None if left_mask is None or rig.is_stereo else (left_mask,),
    )


def _hand(record: HandRecord, rig: Rig) -> LabelledHand:
    if record.pixels is not None:
        pixels = record.pixels
    elif record.joints is not None and rig.eyes[0].camera.calibrated:
        pixels = rig.eyes[0].project(record.joints)
    else:
        pixels = np.full((JOINT_COUNT, 2), np.nan)
    return LabelledHand(pixels=pixels, side=record.side, joints=record.joints)
