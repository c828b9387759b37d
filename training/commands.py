"""`python -m training train`."""

import argparse
import math
import os
import pkgutil
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml
from pydantic import ValidationError

from hand_pose_ros.errors import InputError
from training import tasks
from training.photos import load_photos

if TYPE_CHECKING:
    from training.task import Recipe, Task


def add_commands(subparsers: Any) -> None:
    parser = subparsers.add_parser("train", help="train a network, or resume its run")
    parser.add_argument("task", help=f"{', '.join(_task_names())}, or MODULE:CLASS of your own")
    add_recipe_option(parser)
    parser.add_argument("--out", type=Path, required=True, help="the run's folder")
    parser.add_argument("--weights", type=Path, help="a checkpoint to start from")
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")
    parser.add_argument(
        "--workers", type=int, help="processes that make batches (none on a CPU, all on a GPU)"
    )
    parser.add_argument(
        "--pause-after",
        type=float,
        default=math.inf,
        metavar="MINUTES",
        help="save and leave; the same command goes on from there",
    )
    parser.set_defaults(run=_train)


def add_recipe_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        action="extend",
        nargs="+",
        default=[],
        metavar="NAME=VALUE",
        help="change the recipe",
    )


def _train(arguments: argparse.Namespace) -> None:
    deadline = time.monotonic() + arguments.pause_after * 60
    from training.processes import join
    from training.trainer import Trainer

    task_type = find_task(arguments.task)
    recipe = change_recipe(task_type.recipe_type, arguments.set)
    if task_type.identity.configuration == "fast":
        # Weights that have seen only rendered hands do well on those and fail on real ones.
        load_photos()
    with join(arguments.device) as process:
        with process.local_leader_first():
            task = task_type(recipe)
        workers = arguments.workers
        if workers is None:
            cores = len(os.sched_getaffinity(0)) // int(os.environ.get("LOCAL_WORLD_SIZE", 1))
            workers = cores - 1 if process.device.type == "cuda" else 0
        trainer = Trainer(task, arguments.out, process, weights=arguments.weights)
        trainer.run(workers=max(workers, 0), pause_after=deadline - time.monotonic())
    if process.leads:
        standing = trainer.standing
        print(
            f"{'Finished' if trainer.finished else 'Paused'} at step {standing.step}; "
            f"the network had {standing.network_share:.0%} of the steps' time. Best: "
            f"{task.criterion} {standing.best.get(task.criterion, math.nan):.3g}, "
            f"in {trainer.folder.best_weights}"
        )


def find_task(name: str) -> type["Task"]:
    if ":" in name:
        return pkgutil.resolve_name(name)
    if name not in _task_names():
        raise InputError(f"expected one of the tasks {_task_names()}, got {name!r}")
    return pkgutil.resolve_name(f"{tasks.__name__}.{name}:TASK")


def change_recipe[R: "Recipe"](recipe_type: type[R], changes: list[str]) -> R:
    """The recipe with its defaults, but for `changes` of the form NAME=VALUE."""
    values = {}
    for change in changes:
        name, _, text = change.partition("=")
        if name not in recipe_type.model_fields or not text:
            known = ", ".join(recipe_type.model_fields)
            raise InputError(f"expected NAME=VALUE with one of {known}; got {change!r}")
        values[name] = text
    try:
        for name, text in values.items():
            if text == "null" or text.startswith("["):
                values[name] = yaml.safe_load(text)
        return recipe_type.model_validate(values)
    except yaml.YAMLError as error:
        raise InputError(f"cannot read the list given for {name}: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise InputError(f"{field}: {first['msg']}, got {first['input']!r}") from None


def _task_names() -> list[str]:
    """The modules in `tasks` that are named after a configuration; the rest are their helpers."""
    names = (module.name for module in pkgutil.iter_modules(tasks.__path__))
    return [name for name in names if name.endswith(("_fast", "_paper"))]
