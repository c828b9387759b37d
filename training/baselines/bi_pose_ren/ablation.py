"""Trains the paper's four methods on one budget, and measures them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from hand_pose_ros.geometry.arrays import Array
from training.baselines.bi_pose_ren.networks import Method, centred_inputs, load_method
from training.baselines.bi_pose_ren.pairs import Pairs, errors_mm, mean_labels
from training.processes import Process
from training.tasks.bi_pose_ren_paper import PaperBiPoseRenTask, PaperRecipe
from training.trainer import Trainer

_INIT_NETS: tuple[Method, ...] = ("basic_cnn", "densenet_cnn")
_MOST_ITERATIONS = 5


@dataclass(frozen=True, kw_only=True, eq=False)
class Results:
    """Errors in millimetres, shaped (test pairs, 6)."""

    methods: dict[str, Array]
    iterations: dict[str, list[Array]]
    """For each Init Net, its own errors and then those after each iteration."""


def train_all(
    recipe: PaperRecipe, pairs: Pairs, folder: Path, process: Process, *, workers: int = 0
) -> dict[Method, Path] | None:
    """Each method's final weights; None if a signal paused the work.

    The best weights would have been chosen on the test pairs, so they are not used.
    """
    first_half = recipe.steps // 2
    runs: list[tuple[str, Method, int, Method | None]] = [
        ("basic_cnn", "basic_cnn", recipe.steps, None),
        ("densenet_cnn", "densenet_cnn", recipe.steps, None),
        ("densenet_ren", "densenet_ren", recipe.steps, None),
        ("bi_pose_ren_1", "bi_pose_ren", first_half, "densenet_cnn"),
        ("bi_pose_ren_2", "bi_pose_ren", recipe.steps - first_half, "bi_pose_ren"),
    ]
    weights: dict[Method, Path] = {}
    for name, method, steps, guide in runs:
        print(f"{name}:", flush=True)
        changes = {"method": method, "steps": steps, "guide": guide and weights[guide].resolve()}
        if name == "bi_pose_ren_2":
            changes["seed"] = recipe.seed + 1  # or it would see the first iteration's batches again
        task = PaperBiPoseRenTask(recipe.model_copy(update=changes), pairs)
        trainer = Trainer(task, folder / name, process)
        trainer.run(workers=workers)
        if not trainer.finished:
            return None
        weights[method] = trainer.folder.last_weights
    return weights


@torch.no_grad()
def measure(
    weights: Mapping[Method, Path], configuration: str, pairs: Pairs, device: torch.device
) -> Results:
    models: dict[Method, Any] = {
        method: load_method(method, configuration, path).to(device)
        for method, path in weights.items()
    }
    refine = models.pop("bi_pose_ren").refiner
    batches = defaultdict(list)
    for inputs in centred_inputs(pairs.test, device):
        for method, model in models.items():
            poses = [model(inputs)]
            if method in _INIT_NETS:
                poses += refine(inputs, poses[0], iterations=_MOST_ITERATIONS)
            batches[method].append(torch.stack(poses).cpu())
    errors = {
        method: [errors_mm(pairs.test, labels) for labels in torch.cat(poses, dim=1).numpy()]
        for method, poses in batches.items()
    }
    mean_pose = np.broadcast_to(mean_labels(pairs.train), pairs.test["labels"].shape)
    return Results(
        methods={
            "mean_pose": errors_mm(pairs.test, mean_pose),
            **{method: steps[0] for method, steps in errors.items()},
            "bi_pose_ren": errors["densenet_cnn"][1],
        },
        iterations={method: errors[method] for method in _INIT_NETS},
    )
