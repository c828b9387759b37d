"""Our accuracy and time beside the peer's, measured in one run on decoded frames.

python -m benchmarks [RECORDING ...] [--no-peer] [--json FILE] [tracker options]
"""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.peer import run_peer
from hand_pose_ros.cli.options import add_options, settings_from
from hand_pose_ros.errors import InputError
from hand_pose_ros.evaluation.metrics import text_table
from hand_pose_ros.evaluation.running import track
from hand_pose_ros.evaluation.scoring import Run
from hand_pose_ros.recordings import Frame, ReadOptions, open_recording
from hand_pose_ros.recordings.pose_files import read_poses
from hand_pose_ros.tracking import HandTracker, TrackerSettings

SHARED = Path(__file__).resolve().parents[2] / "shared" / "recordings"
_WARM_UP_FRAMES = 3


def measure(
    path: Path, options: ReadOptions, settings: TrackerSettings, *, peer: bool
) -> dict[str, Any]:
    with open_recording(path, options) as recording:
        frames, truth = list(recording), recording.truth() or {}
    unrelated = recording.unrelated
    ours = Run("ours", unrelated=unrelated)
    # Scoring comes afterwards, so that it does not empty the caches between timed frames.
    for tracked in list(track(_warm_tracker(frames, settings), frames, unrelated=unrelated)):
        frame = tracked.frame
        ours.add(frame, tracked.poses.hands, truth.get(frame.index), seconds=tracked.seconds)
    if not peer:
        return {"ours": ours.summary()}
    theirs = Run("peer", unrelated=unrelated)
    with TemporaryDirectory() as folder:
        file = Path(folder, "peer.jsonl")
        times = run_peer(path, file, options)
        for frame, poses, seconds in zip(frames, read_poses(file), times, strict=True):
            theirs.add(frame, poses.hands, truth.get(frame.index), seconds=seconds)
    return {"ours": ours.summary(), "peer": theirs.summary()}


def _warm_tracker(frames: Sequence[Frame], settings: TrackerSettings) -> HandTracker:
    tracker = HandTracker(frames[0].rig, settings)
    for _ in range(_WARM_UP_FRAMES):
        tracker.update(frames[0].images, frames[0].stamp)
    return tracker


def _modes(path: Path, eyes: str) -> dict[str, ReadOptions]:
    photos = path.name == "photos"
    with open_recording(path) as recording:
        is_stereo = recording.rig.is_stereo
    modes = {"stereo": ReadOptions(photos=photos)} if is_stereo and eyes != "one" else {}
    if eyes != "two" or not is_stereo:
        modes["one eye"] = ReadOptions(photos=photos, mono=True)
    return modes


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description=__doc__.split("\n")[0]
    )
    parser.add_argument(
        "recordings",
        nargs="*",
        type=Path,
        metavar="RECORDING",
        help=f"A path, or a name in {SHARED}; by default all of those. "
        "A folder named photos holds unrelated images.",
    )
    parser.add_argument("--no-peer", action="store_true", help="Measure our tracker alone.")
    parser.add_argument("--eyes", choices=("one", "two", "both"), default="both")
    parser.add_argument("--json", type=Path, metavar="FILE", help="Also write every metric here.")
    add_options(parser, TrackerSettings, "the tracker")
    return parser.parse_args()


def main() -> None:
    arguments = _arguments()
    settings = settings_from(arguments, TrackerSettings)
    named = [path if path.exists() else SHARED / path for path in arguments.recordings]
    paths = named or sorted(SHARED.glob("*/"))
    if not paths:
        raise InputError(f"there are no recordings in {SHARED}; name one")
    results = {}
    for path in paths:
        results[path.name] = columns = {
            f"{name}, {mode}": summary
            for mode, options in _modes(path, arguments.eyes).items()
            for name, summary in measure(
                path, options, settings, peer=not arguments.no_peer
            ).items()
        }
        print(text_table(path.name, list(columns.items())), end="\n\n", flush=True)
    if arguments.json:
        arguments.json.write_text(json.dumps(results))


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(str(error))
