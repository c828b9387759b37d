"""`python -m training render`, `sheet` and `coverage`."""

import argparse
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from tqdm import tqdm

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import Rig, Side
from training.synthetic import plots, streams
from training.synthetic.cameras import Kind
from training.synthetic.motion import FASTEST, Motion
from training.synthetic.subjects import SUBJECTS

_MOST_PLOTTED = 5000


def add_commands(subparsers: Any) -> None:
    def command(name: str, run: Any, summary: str, out: str) -> argparse.ArgumentParser:
        parser = subparsers.add_parser(name, help=summary, description=summary)
        parser.add_argument("--out", type=Path, required=True, metavar=out)
        parser.add_argument("--seed", type=_whole_number(0, 2**63), default=0, metavar="S")
        parser.set_defaults(run=run)
        return parser

    kinds = [kind.value for kind in Kind]
    add = command("render", _render, "render a recording folder with truth", "FOLDER").add_argument
    add("--frames", type=int, required=True, metavar="N", help="at 30 Hz")
    add("--still", type=int, default=0, metavar="N", help="how many of them, at the end, are still")
    add("--kind", choices=kinds, default="colour", help="of camera (default: %(default)s)")
    add(
        "--calibration", nargs="+", type=Path, metavar="YAML", help="your camera's, left then right"
    )
    add("--split", choices=SUBJECTS, default="test", help="of people (default: %(default)s)")
    add("--side", choices=[side.value for side in Side], default="right")
    speed = f"the wrist's peak, up to {FASTEST} m/s (default: %(default)s)"
    add("--speed", type=float, default=Motion.peak_speed, help=speed)
    add("--two-hands", action="store_true", help="the other hand crosses behind the first")
    add("--glove", action="store_true")
    add("--photos", action="store_true", help="the backdrop may be one of the fetched photos")
    quality = "x264's rate factor: lower is better (default: %(default)s)"
    add("--quality", type=_whole_number(0, 51), default=16, metavar="CRF", help=quality)

    add = command("sheet", _sheet, "draw a contact sheet of training pairs", "PNG").add_argument
    add("--count", type=_whole_number(1, 400), default=24)
    add("--kind", choices=kinds, help="of camera (default: all)")
    add("--split", choices=SUBJECTS, default="train")
    add("--whole", action="store_true", help="whole frames instead of close-ups")

    add = command(
        "coverage", _coverage, "plot the range of views, poses and shapes", "PNG"
    ).add_argument
    add(
        "--count", type=_whole_number(10, _MOST_PLOTTED), default=500, help="hands from each source"
    )
    add("--compare", type=Path, metavar="INPUT", help="a recording or data set with 3D truth")


def _whole_number(low: int, high: int) -> Any:
    def number(text: str) -> int:
        if not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"must be from {low} to {high}, got {text}")
        return int(text)

    return number


def _render(arguments: argparse.Namespace) -> None:
    from training.synthetic.filming import DEFAULT_RIG, performer, stage, write_recording

    seed, kind, files = arguments.seed, Kind(arguments.kind), arguments.calibration or []
    if len(files) > 2:
        raise InputError(f"--calibration takes one file or two, got {len(files)}")
    rig = Rig.from_yaml(*files) if files else DEFAULT_RIG
    motion = Motion(
        frames=arguments.frames,
        still_frames=arguments.still,
        peak_speed=arguments.speed,
        two_hands=arguments.two_hands,
    )
    side = Side(arguments.side)
    hand = performer(seed, side=side, kind=kind, split=arguments.split, glove=arguments.glove)
    script = motion.perform(np.random.default_rng([seed, 3]), hand, rig)
    scenes = stage(script, rig=rig, kind=kind, seed=seed, photos=arguments.photos)
    with tqdm(scenes, total=motion.frames, unit="frame", disable=None) as progress:
        write_recording(arguments.out, progress, seed=seed, quality=arguments.quality)


def _sheet(arguments: argparse.Namespace) -> None:
    path = _picture_path(arguments.out)
    draw = streams.frame if arguments.whole else streams.close_up
    samples = [
        draw(arguments.seed, n, arguments.split, arguments.kind) for n in range(arguments.count)
    ]
    path.write_bytes(cv2.imencode(".png", plots.contact_sheet(samples))[1].tobytes())


def _coverage(arguments: argparse.Namespace) -> None:
    path = _picture_path(arguments.out)
    groups = {}
    for split in reversed(SUBJECTS):
        rngs = (streams.sample_rng(arguments.seed, n, split) for n in range(arguments.count))
        hands = (streams.close_up_scene(rng, split, None).hands[0] for rng in rngs)
        groups[str(split)] = [plots.describe(hand.joints, hand.side) for hand in hands]
    if arguments.compare:
        groups[str(arguments.compare)] = _labelled_hands(arguments.compare, arguments.count)
    plots.plot_coverage(groups, path)


def _labelled_hands(path: Path, most: int) -> list[Any]:
    from hand_pose_ros.recordings import open_recording

    with open_recording(path) as recording:
        truth = recording.truth() or {}
    described = [
        plots.describe(hand.joints, hand.side)
        for poses in truth.values()
        for hand in poses.hands
        if hand.joints is not None and np.isfinite(hand.joints[1:]).all()
    ]
    if not described:
        raise InputError(f"--compare needs hands with 3D truth, and {path} has none")
    return described[:: -(-len(described) // most)]


def _picture_path(path: Path) -> Path:
    if path.suffix.lower() != ".png":
        raise InputError(f"the picture's name must end in .png, got {path}")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
