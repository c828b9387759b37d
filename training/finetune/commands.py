"""`python -m training finetune`."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tqdm import tqdm

from hand_pose_ros.cli.options import add_options, settings_from
from hand_pose_ros.errors import InputError
from hand_pose_ros.networks.files import replacing
from hand_pose_ros.networks.registry import find_checkpoints, find_model
from hand_pose_ros.recordings.options import ReadOptions
from hand_pose_ros.tracking.settings import TrackerSettings
from training.commands import add_recipe_option, change_recipe

_FIGURES = {"error_mm": "relative to the middle knuckle", "sideways_mm": "sideways"}


def add_commands(subparsers: Any) -> None:
    parser = subparsers.add_parser("finetune", help="fit 4CHNet to your own scene")
    parser.add_argument("input", metavar="INPUT", help="a recording folder or a bag")
    parser.add_argument("--out", type=Path, required=True, metavar="PATH", help="a new checkpoint")
    parser.add_argument(
        "--truth",
        type=Path,
        metavar="FILE",
        help="a pose file with the labels (default: the input's own truth, else the stereo fit)",
    )
    add_recipe_option(parser)
    add_options(parser, ReadOptions, "the input")
    add_options(parser, TrackerSettings, "the tracker, whose weights are the start")
    parser.set_defaults(run=_finetune)


def _finetune(arguments: argparse.Namespace) -> None:
    from training.finetune.task import FinetuneRecipe, FinetuneTask
    from training.processes import join
    from training.trainer import Trainer

    out = arguments.out.expanduser()
    if out.exists():
        raise InputError(f"{out} exists already; name a new file")
    recipe = change_recipe(FinetuneRecipe, arguments.set)
    settings = settings_from(arguments, TrackerSettings)
    start = find_model("four_ch_net", find_checkpoints(settings.weights).get("four_ch_net")).weights

    with replacing(out) as result, TemporaryDirectory() as run, join(settings.device) as process:
        frames, source = _labelled_crops(arguments, settings)
        task = FinetuneTask(recipe, frames)
        trainer = Trainer(task, Path(run), process, weights=start)
        trainer.run()
        result.write_bytes(trainer.folder.best_weights.read_bytes())

    print(f"{len(frames)} frames, {source}. One eye's fingertip error on the last fifth:")
    for name, meaning in _FIGURES.items():
        before, after = task.first_figures[name], trainer.standing.best[name]
        print(f"  {meaning}: {before:.1f} mm before, {after:.1f} mm after")
    if trainer.standing.best["step"] == 0:
        print("Training did not help, so the checkpoint holds the weights that it started from.")
    print(f"Use it with weights:={out.resolve()}")


def _labelled_crops(arguments: argparse.Namespace, settings: TrackerSettings) -> tuple[list, str]:
    from hand_pose_ros.evaluation.labels import FileLabels
    from hand_pose_ros.recordings import open_recording
    from training.finetune import labels

    with open_recording(arguments.input, settings_from(arguments, ReadOptions)) as recording:
        if recording.endless:
            raise InputError("expected a recording, got a live camera; record it first")
        if not recording.rig.eyes[0].camera.calibrated:
            raise InputError(f"{arguments.input} has no calibration, which labels in metres need")
        if arguments.truth:
            truth = FileLabels.read(arguments.truth.expanduser(), recording)
            frames, source = labels.from_truth(recording, truth), f"labelled by {arguments.truth}"
        elif own := recording.truth():
            truth = FileLabels(own, recording, name=arguments.input)
            frames, source = labels.from_truth(recording, truth), "labelled by their own truth"
        else:
            frames, source = labels.from_stereo(recording, settings), "model-labelled in stereo"
        bar = tqdm(frames, "labelling", recording.frame_count, leave=False, disable=None)
        return labels.crops_by_frame(bar), source
