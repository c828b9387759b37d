"""`python -m training ablate`."""

import argparse
from pathlib import Path
from typing import Any

from hand_pose_ros.errors import InputError
from hand_pose_ros.recordings import ReadOptions
from training.commands import change_recipe


def add_commands(subparsers: Any) -> None:
    summary = "train Bi-Pose-REN as published and its baselines, and make the paper's tables"
    parser = subparsers.add_parser("ablate", help=summary, description=summary)
    parser.set_defaults(run=_ablate)
    add = parser.add_argument
    add("--out", type=Path, required=True, help="the folder for the runs and the report")
    add("--set", action="extend", nargs="+", default=[], metavar="NAME=VALUE", help="the recipe")
    add("--calibration", nargs="+", default=[], metavar="FILE", help="in place of the data's own")
    add("--rectified", action=argparse.BooleanOptionalAction, help="whether its images are")
    add("--device", choices=["auto", "cpu", "cuda"], default="auto")
    add("--workers", type=int, default=0, help="processes that make batches")


def _ablate(arguments: argparse.Namespace) -> None:
    from training.baselines.bi_pose_ren.ablation import measure, train_all
    from training.baselines.bi_pose_ren.report import write_report
    from training.processes import join
    from training.tasks.bi_pose_ren_paper import PaperRecipe

    recipe = change_recipe(PaperRecipe, arguments.set)
    if fixed := sorted(recipe.model_fields_set & {"method", "guide", "minutes"}):
        raise InputError(f"ablate trains every method for the same steps; do not set {fixed[0]}")
    if recipe.steps < 2:
        raise InputError(f"Bi-Pose-REN's two iterations need 2 steps or more, got {recipe.steps}")
    if len(arguments.calibration) > 2:
        raise InputError(f"expected one or two calibration files, got {arguments.calibration}")
    options = ReadOptions(calibration=arguments.calibration, rectified=arguments.rectified)
    with join(arguments.device) as process:
        if process.count > 1:
            raise InputError(f"ablate runs in one process, got {process.count}")
        pairs = recipe.load_pairs(options)
        weights = train_all(recipe, pairs, arguments.out, process, workers=arguments.workers)
        if weights is None:
            print("Paused; the same command goes on from here.")
            return
        results = measure(weights, recipe.configuration, pairs, process.device)
    print(write_report(results, recipe, pairs, arguments.out))
    print(f"The checkpoint for --weights is {weights['bi_pose_ren']}")
