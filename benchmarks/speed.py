"""The tracker's time beside the peer's, on renders of people that nothing was tuned on.

python -m benchmarks.speed [--keep FOLDER] [tracker options]
"""

import argparse
import pkgutil
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import cv2
import numpy as np

from benchmarks.peer import run_peer
from hand_pose_ros.cli.options import add_options, settings_from
from hand_pose_ros.evaluation.running import TrackedFrame, track
from hand_pose_ros.geometry import Rig
from hand_pose_ros.geometry.arrays import Array, norm
from hand_pose_ros.networks.loading import resolve_device
from hand_pose_ros.recordings import Frame, ReadOptions, open_recording
from hand_pose_ros.tracking import HandTracker, TrackerSettings
from training.synthetic.filming import DEFAULT_RIG, performer, stage, write_recording
from training.synthetic.motion import Motion

_FRAMES, _SEED, _ROUNDS = 150, 11, 3
_CASES = {
    "Stereo, one hand": (1, False),
    "One camera, one hand": (1, True),
    "Stereo, two hands": (2, False),
    "Stereo, no hand": (0, False),
}
"""The hands in view, and whether to use one eye."""
_STEPS = {
    "Find: LocSeg": "tracking.find:FastFinder.__call__",
    "Estimate: crops and 4CHNet": "tracking.estimate:FastEstimator.__call__",
    "Refine: crops and Bi-Pose-REN": "tracking.refine:FastRefiner.__call__",
    "Fit": "tracking.track:fit_skeleton",
    "Smooth and report": "tracking.tracker:HandTracker._advance",
    "Within these, OpenVINO": "networks.openvino_engine:OpenVinoEngine.__call__",
}


def rendered(folder: Path, hands: int) -> Path:
    path = folder / f"{hands}-hands"
    if not path.exists():
        motion = Motion(frames=_FRAMES, two_hands=hands == 2)
        script = motion.perform(np.random.default_rng(_SEED), performer(_SEED), DEFAULT_RIG)
        scenes = (replace(s, hands=s.hands[:hands]) for s in stage(script, seed=_SEED))
        write_recording(path, scenes, seed=_SEED)
    return path


def read(path: Path, options: ReadOptions | None = None) -> list[Frame]:
    with open_recording(path, options) as recording:
        return list(recording)


def at_1080p(frames: Sequence[Frame]) -> list[Frame]:
    """The same scene with as many pixels on the hand as a 1920x1080 camera would put there."""
    scale, margin = 1080 / frames[0].left.shape[0], 240
    camera = frames[0].rig.eyes[0].camera
    focal = camera.fx * scale
    camera = replace(camera, width=1920, height=1080, fx=focal, fy=focal, cx=959.5, cy=539.5)
    rig = Rig(tuple(replace(eye, camera=camera) for eye in frames[0].rig.eyes))

    def enlarged(image: Array) -> Array:
        larger = cv2.resize(image, None, fx=scale, fy=scale)
        return cv2.copyMakeBorder(larger, 0, 0, margin, margin, cv2.BORDER_REPLICATE)

    return [replace(frame, rig=rig, images=tuple(map(enlarged, frame.images))) for frame in frames]


def run(tracker: HandTracker, frames: Sequence[Frame]) -> list[TrackedFrame]:
    return list(track(tracker, frames))


def milliseconds(tracker: HandTracker, frames: Sequence[Frame]) -> list[float]:
    return [1e3 * tracked.seconds for tracked in run(tracker, frames)]


def compare(tracker: HandTracker, folder: Path, scratch: Path) -> None:
    print(f"{'ms a frame':24}{'ours':>8}{'99%':>8}{'peer':>8}{'peer / ours':>14}")
    for name, (hands, mono) in _CASES.items():
        path, options = rendered(folder, hands), ReadOptions(mono=mono)
        frames, ours = read(path, options), []
        theirs: list[float] = []
        # In turns, so that a change in the machine's load falls on both.
        for _ in range(_ROUNDS):
            ours += milliseconds(tracker, frames)
            theirs += run_peer(path, scratch / "peer.jsonl", options, hands=1 if hands == 1 else 2)
        mean, slow, peer = np.mean(ours), np.percentile(ours, 99), 1e3 * np.mean(theirs)
        print(f"{name:24}{mean:8.1f}{slow:8.1f}{peer:8.1f}{peer / mean:14.1f}", flush=True)


def compare_sizes(tracker: HandTracker, frames: Sequence[Frame]) -> None:
    sizes = frames, at_1080p(frames)
    rounds = [[milliseconds(tracker, size) for size in sizes] for _ in range(_ROUNDS)]
    small, large = np.mean(rounds, axis=(0, 2))
    print(f"1080p takes {large:.1f} ms, {large / small:.2f} times as long as 640x480")


def compare_devices(tracker: HandTracker, frames: Sequence[Frame]) -> None:
    on_cpu = HandTracker(frames[0].rig, tracker.settings.model_copy(update={"device": "cpu"}))
    distances = [
        norm(first.hands[0].joints - second.hands[0].joints)
        for first, second in zip(run(tracker, frames), run(on_cpu, frames), strict=True)
        if first.hands and second.hands
    ]
    print(f"CUDA's joints are {1e3 * np.mean(distances):.2f} mm from the CPU's, on average")


def profile(tracker: HandTracker, frames: Sequence[Frame]) -> None:
    """Steps overlap on the tracker's two threads, so their shares may add up to more than all."""
    seconds: defaultdict[str, float] = defaultdict(float)

    def timed(step: str, function: Callable) -> Callable:
        def call(*arguments: object, **options: object) -> object:
            start = time.perf_counter()
            result = function(*arguments, **options)
            seconds[step] += time.perf_counter() - start
            return result

        return call

    with ExitStack() as stack:
        for step, name in _STEPS.items():
            function = pkgutil.resolve_name(f"hand_pose_ros.{name}")
            target = f"hand_pose_ros.{name.replace(':', '.')}"
            stack.enter_context(patch(target, timed(step, function)))
        total = sum(tracked.seconds for tracked in run(tracker, frames))
    for step in _STEPS:
        each = 1e3 * seconds[step] / len(frames)
        print(f"{step:32}{each:5.1f} ms{seconds[step] / total:6.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep and reuse the renders")
    add_options(parser, TrackerSettings, "the tracker")
    arguments = parser.parse_args()
    settings = settings_from(arguments, TrackerSettings)
    # Before Mesa's LLVM is loaded for rendering, which torch's own cannot follow.
    tracker = HandTracker(DEFAULT_RIG, settings)
    with TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        frames = read(rendered(folder, 1))
        run(tracker, frames)
        compare(tracker, folder, Path(scratch))
    compare_sizes(tracker, frames)
    if resolve_device(settings.device) == "cuda":
        compare_devices(tracker, frames)
    profile(tracker, frames)


if __name__ == "__main__":
    main()
