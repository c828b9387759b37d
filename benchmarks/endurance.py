"""Whether a track holds: fast motion, crossing hands, a covered eye, dots, and a long run.

python -m benchmarks.endurance [--frames N] [tracker options]
"""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.__main__ import measure
from hand_pose_ros.cli.options import add_options, settings_from
from hand_pose_ros.evaluation.metrics import text_table
from hand_pose_ros.evaluation.running import TrackedFrame, track
from hand_pose_ros.evaluation.scoring import Run
from hand_pose_ros.recordings import Frame, ReadOptions, open_recording
from hand_pose_ros.recordings.poses import PoseFrame
from hand_pose_ros.tracking import HandTracker, TrackerSettings
from training.__main__ import main as training_command

_RENDERS = {
    "calm": ["--seed=1"],
    "1.5 m/s": ["--seed=2", "--speed=1.5"],
    "crossing": ["--seed=3", "--two-hands"],
    "dots": ["--seed=5", "--kind=dots"],
}
_RENDERED_FRAMES = 100
_FRAME_NS = 33_333_333

type Truth = dict[int, PoseFrame]


def read(folder: Path) -> tuple[list[Frame], Truth]:
    with open_recording(folder) as recording:
        return list(recording), dict(recording.truth() or {})


def score(results: Iterable[TrackedFrame], truth: Truth) -> dict[str, Any]:
    run = Run("ours")
    for tracked in results:
        frame = tracked.frame
        run.add(frame, tracked.poses.hands, truth[frame.index], seconds=tracked.seconds)
    return run.summary()


def with_left_eye_covered(frame: Frame) -> Frame:
    """Dark for the recording's second second."""
    if not 30 <= frame.index < 60:
        return frame
    return replace(frame, images=(np.full_like(frame.images[0], 15), frame.images[1]))


def there_and_back(frames: Sequence[Frame]) -> Iterable[Frame]:
    for count, frame in enumerate(cycle([*frames, *frames[::-1]])):
        yield replace(frame, stamp_ns=count * _FRAME_NS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=10_000, help="in the long run")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep and reuse the renders")
    add_options(parser, TrackerSettings, "the tracker")
    arguments = parser.parse_args()
    settings = settings_from(arguments, TrackerSettings)

    with TemporaryDirectory() as scratch:
        folders = {name: Path(arguments.keep or scratch, str(i)) for i, name in enumerate(_RENDERS)}
        for name, folder in folders.items():
            if not folder.exists():
                size = f"--frames={_RENDERED_FRAMES}"
                training_command(["render", f"--out={folder}", size, *_RENDERS[name]])
        frames, truth = read(folders["calm"])
        tracker = HandTracker(frames[0].rig, settings)
        columns = []
        for name, folder in folders.items():
            rendered, rendered_truth = read(folder)
            columns.append((name, score(track(tracker, rendered), rendered_truth)))
        columns.append(
            ("dots, peer", measure(folders["dots"], ReadOptions(), settings, peer=True)["peer"])
        )
    columns.append(
        ("eye covered", score(track(tracker, map(with_left_eye_covered, frames)), truth))
    )
    print(text_table("renders of test subjects", columns))

    endless, part = track(tracker, there_and_back(frames)), arguments.frames // 5
    fifths = [(f"from {i * part}", score(islice(endless, part), truth)) for i in range(5)]
    print(text_table("one unbroken track, by frame", fifths))


if __name__ == "__main__":
    main()
