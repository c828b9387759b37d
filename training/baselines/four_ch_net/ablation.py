"""Trains each method of a comparison on one budget, and reports it in Markdown."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hand_pose_ros.evaluation.curves import auc
from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.networks.checkpoints import load_weights
from training.baselines.four_ch_net.examples import errors_mm
from training.baselines.tables import changes_to, table
from training.processes import Process
from training.task import Task
from training.tasks import four_ch_net_paper, loc_seg_paper
from training.trainer import Trainer

_METHODS: dict[four_ch_net_paper.Method, str] = {
    "2d": "2d",
    "2d-3d": "2d-3d",
    "mask-2d": "mask-2d",
    "mask-2d-3d": "mask-2d-3d",
    "four_ch_net": "4CHNet",
}
_PHOTO_SHARE = 0.5


class PausedError(Exception):
    """A signal stopped a run, whose state is saved."""


@dataclass(frozen=True, kw_only=True)
class Ablation:
    folder: Path
    process: Process
    workers: int = 0

    def compare_stages(self, recipe: four_ch_net_paper.PaperRecipe, weights: Path | None) -> str:
        """The paper's table 1. `weights` is an earlier ablation's folder to go on from."""
        rows = []
        for method, name in _METHODS.items():
            task = four_ch_net_paper.TASK(recipe.model_copy(update={"method": method}))
            model = self._trained(task, method, weights and weights / method / "last.safetensors")
            labels, places, relative = task.estimate_tests(model, self.process.device)
            rows.append(_row(name, places, relative, labels))
        mean = _row("Mean pose", task.mean_of("places"), task.mean_of("relative"), labels)
        header = ["Network", "AUC 0-30 mm", "AUC 0-50 mm", "EPE mean (mm)", "EPE median (mm)"]
        blocks = [
            "## Table 1: the stages",
            f"Trained on {task.train.name} ({len(task.train.rows):,} frames) and tested on "
            f"{len(relative):,} hands of {task.test.name}. {_budget(recipe)} {changes_to(recipe)}",
            "± is the standard error over the test hands; it leaves out the luck of training.",
            table([*header, "2D error (% of the crop)"], [mean, *rows]),
        ]
        return "\n\n".join(blocks)

    def compare_photos(self, recipe: loc_seg_paper.PaperRecipe) -> str:
        """LocSeg with and without real photos."""
        rows, (photos, held_out) = [], recipe.load_photos()
        for name, share in [("without", 0.0), ("with", recipe.photo_share or _PHOTO_SHARE)]:
            task = loc_seg_paper.TASK(recipe.model_copy(update={"photo_share": share}))
            model = self._trained(task, f"loc_seg_{name}_photos")
            figures = [
                task.measure(model, pool, self.process.device) for pool in (task.test, held_out)
            ]
            cells = [cell for iou, located in figures for cell in (f"{iou:.3f}", f"{located:.1%}")]
            rows.append([f"{share:.0%}", *cells])
        header = [
            f"{figure}, {pool.name}"
            for pool in (task.test, held_out)
            for figure in ("IoU", "Located")
        ]
        blocks = [
            "## LocSeg with and without real photos",
            f"Trained on {task.train.name} ({len(task.train.rows):,} frames) and {photos.name} "
            f"({len(photos.rows):,}). {_budget(recipe)} {changes_to(recipe)}",
            table(["Real photos in a batch", *header], rows),
        ]
        return "\n\n".join(blocks)

    def _trained(self, task: Task, name: str, weights: Path | None = None) -> Any:
        """With its final weights: the best would have been chosen on the test data."""
        print(f"{name}:", flush=True)
        trainer = Trainer(task, self.folder / name, self.process, weights=weights)
        trainer.run(workers=self.workers)
        if not trainer.finished:
            raise PausedError
        load_weights(trainer.learner.model, trainer.folder.last_weights)
        return trainer.learner.model.eval()


def _budget(recipe: four_ch_net_paper.PaperRecipe | loc_seg_paper.PaperRecipe) -> str:
    return f"Each network had {recipe.steps:,} steps of {recipe.batch_size} samples."


def _row(name: str, places: Array, relative: Array, labels: dict[str, Array]) -> list[str]:
    errors = errors_mm(relative, labels)
    standard_error = errors.mean(axis=1).std() / len(errors) ** 0.5
    return [
        name,
        *(f"{auc(errors, 0, limit):.3f}" for limit in (30, 50)),
        f"{errors.mean():.1f} ± {standard_error:.1f}",
        f"{np.median(errors):.1f}",
        f"{100 * np.linalg.norm(places - labels['places'], axis=-1).mean():.1f}",
    ]
