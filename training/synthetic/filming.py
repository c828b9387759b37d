"""Films hands that move, frame by frame, and writes the film as a recording folder."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import Rig, Side
from hand_pose_ros.geometry.calibration import write_calibration
from hand_pose_ros.recordings.pose_files import PoseWriter
from hand_pose_ros.recordings.poses import HandRecord, PoseFrame
from hand_pose_ros.recordings.video import VideoWriter
from hand_pose_ros.stamps import NANOSECONDS
from training.samples import Sample
from training.synthetic.cameras import Kind, rectified_rig
from training.synthetic.motion import RATE
from training.synthetic.renderer import render
from training.synthetic.scene import PosedHand, Scene
from training.synthetic.staging import furnished, random_hand
from training.synthetic.subjects import Split

DEFAULT_RIG = rectified_rig(640, 480, focal=500.0, baseline=0.06)
_SHUTTER = 0.12
"""The share of the time between frames for which the shutter is open."""


def performer(
    seed: int = 0,
    *,
    side: Side | None = None,
    kind: Kind = Kind.COLOUR,
    split: Split = "test",
    glove: bool = False,
) -> PosedHand:
    """Somebody's hand. `dataclasses.replace` gives it a `position`, `rotation` and `angles`."""
    hand = random_hand(np.random.default_rng(seed), split, kind, glove=glove)
    return replace(hand, side=side or hand.side)


def stage(
    script: Sequence[tuple[PosedHand, ...]],
    *,
    rig: Rig = DEFAULT_RIG,
    kind: Kind = Kind.COLOUR,
    seed: int = 0,
    photos: bool = False,
) -> Iterator[Scene]:
    """A scene for each frame's hands, all in one room and seen by one well-adjusted camera."""
    everywhere = [hand for hands in script for hand in hands]
    if not everywhere:
        raise InputError(f"a script needs a hand in some frame, got none in {len(script)}")
    # Copies, so that the script does not keep what is worked out for each frame.
    extent = tuple(map(replace, everywhere[:: 1 + len(everywhere) // 300]))
    room = furnished(
        np.random.default_rng([seed, 1]), kind, rig, extent, photos=photos, gentle=True
    )
    for index, hands in enumerate(script):
        before = {hand.side: hand.position for hand in script[max(index - 1, 0)]}
        travels = [_SHUTTER * (h.position - before.get(h.side, h.position)) for h in hands]
        blurred = tuple(replace(h, travel=travel) for h, travel in zip(hands, travels, strict=True))
        yield replace(room, hands=blurred)


def film(scenes: Iterable[Scene], *, seed: int = 0) -> Iterator[Sample]:
    rng = np.random.default_rng([seed, 2])
    return (render(scene, rng) for scene in scenes)


def write_recording(
    folder: Path, scenes: Iterable[Scene], *, seed: int = 0, quality: int = 16
) -> None:
    """Videos, calibration and truth, in a new or empty folder. `quality` is x264's rate factor."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"a recording needs a new or empty folder, and {folder} is neither")
    rng = np.random.default_rng([seed, 2])
    with ExitStack() as stack:
        for index, scene in enumerate(scenes):
            sample = render(scene, rng)
            if index == 0:
                folder.mkdir(parents=True, exist_ok=True)
                write_calibration(scene.rig, folder)
                truth = stack.enter_context(PoseWriter(folder / "truth.jsonl"))
                videos = [
                    stack.enter_context(VideoWriter(folder / name, RATE, quality=quality))
                    for name in ("left.mp4", "right.mp4")[: len(sample.images)]
                ]
            for video, image in zip(videos, sample.images, strict=True):
                video.write(image)
            stamp_ns = round(index * NANOSECONDS / RATE)
            truth.write(PoseFrame(frame=index, stamp_ns=stamp_ns, hands=_truth(scene)))


def _truth(scene: Scene) -> tuple[HandRecord, ...]:
    return tuple(
        HandRecord(
            id=number,
            side=hand.side,
            joints=hand.joints,
            orientations=hand.orientations,
            pixels=scene.rig.eyes[0].project(hand.joints),
        )
        for number, hand in enumerate(scene.hands, start=1)
    )
