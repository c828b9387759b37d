"""Labelled crops from a user's recording."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from hand_pose_ros.errors import InputError
from hand_pose_ros.evaluation.labels import Labels
from hand_pose_ros.evaluation.running import track
from hand_pose_ros.geometry import Rig
from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.recordings import Frame, Recording
from hand_pose_ros.recordings.poses import HandRecord
from hand_pose_ros.tracking import HandTracker, TrackerSettings
from training.mono.crops import upright_crop
from training.samples import LabelledHand, Sample

MOST_FRAMES = 2000
"""A longer recording is thinned evenly."""
_MAX_SIGMA = 0.015
"""Metres, the mean over the joints. A stereo fit that is less sure makes no label."""
_LEAST_IN_VIEW = 0.8

type LabelledFrames = Iterable[tuple[Frame, Sequence[HandRecord]]]


def from_truth(recording: Recording, truth: Labels) -> LabelledFrames:
    return ((frame, poses.hands) for frame in recording if (poses := truth(frame)))


def from_stereo(recording: Recording, settings: TrackerSettings) -> LabelledFrames:
    """Model-labelled frames: two eyes know the depth that one eye has to learn."""
    if not recording.rig.is_stereo:
        raise InputError("a recording from one camera needs labels; give a pose file with --truth")
    tracker = HandTracker(recording.rig, settings)
    for tracked in track(tracker, recording, unrelated=recording.unrelated):
        stereo = [hand for hand in tracked.hands if hand.measured_joints is not None]
        yield tracked.frame, [HandRecord.of(h) for h in stereo if h.sigma.mean() < _MAX_SIGMA]


def crops_by_frame(frames: LabelledFrames) -> list[list[Array]]:
    """Each eye's crop of each fully labelled hand, for at most `MOST_FRAMES` that have one."""
    kept: list[list[Array]] = []
    stride = 1
    for count, (frame, hands) in enumerate(frames):
        if count % stride == 0 and (crops := list(_crops(frame, hands))):
            kept.append(crops)
        if len(kept) > MOST_FRAMES:
            kept, stride = kept[::2], 2 * stride
    return kept


def _crops(frame: Frame, hands: Sequence[HandRecord]) -> Iterator[Array]:
    for hand in hands:
        if hand.side is None or hand.joints is None or not np.isfinite(hand.joints).all():
            continue
        for eye, image in zip(frame.rig.eyes, frame.images, strict=True):
            if image is not None and eye.sees(hand.joints).mean() >= _LEAST_IN_VIEW:
                joints = (hand.joints - eye.origin) @ eye.rig_from_eye
                labels = LabelledHand(
                    pixels=eye.project(hand.joints), side=hand.side, joints=joints
                )
                yield upright_crop(
                    Sample(images=(image,), rig=Rig.mono(eye.camera), hands=(labels,))
                )
