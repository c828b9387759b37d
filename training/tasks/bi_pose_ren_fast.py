"""Trains the Bi-Pose-REN that ships, on renders and warped photos."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from pydantic import Field
from torch import Tensor, nn

from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.geometry.skeleton import JOINT_COUNT, TIPS
from hand_pose_ros.networks.bi_pose_ren.fast import FastBiPoseRen
from hand_pose_ros.networks.bi_pose_ren.regions import CROP_SIZE
from hand_pose_ros.networks.checkpoints import Identity
from training.cuda_graphs import constant_on
from training.muon import Muon
from training.render_cache import CachedRenders
from training.stereo.guides import wrong_guide
from training.stereo.pairs import PAIR
from training.stereo.regions import batch_regions
from training.stereo.warps import warped_pairs
from training.task import Batch, Recipe, Task

_JOINT_WEIGHTS = torch.ones(JOINT_COUNT).index_fill(0, torch.tensor([0, *TIPS]), 2.0)
_DISPARITY_WEIGHT = 2.0
_SELF_GUIDED_SHARE, _SELF_GUIDED_ROUNDS = 0.3, 3
_TREMOR = (0.5, 0.5, 0.1)
"""Pixels: what the fit and the hand's motion add to an answer before it is the next guide."""
_TEACHER_WEIGHT = 0.3
"""For a photo's positions, which are model-labelled; its disparities are exact."""


class FastRecipe(Recipe):
    steps: int = 40_000
    batch_size: int = 16
    learning_rate: float = 3e-3
    weight_decay: float = 0.03
    validate_every: int = 2000
    renders: int = Field(
        default=30_000, ge=1, description="Rendered pairs to cache and learn from."
    )
    warps: int = Field(default=5000, ge=1, description="Warped photos to learn from.")
    photo_share: float = Field(default=0.12, gt=0, lt=1, description="Their share of each batch.")
    validation_pairs: int = Field(default=500, ge=1, description="Renders of other subjects.")


class FastBiPoseRenTask(Task[FastRecipe]):
    identity = Identity("bi_pose_ren", "fast")
    recipe_type = FastRecipe
    is_recordable = True

    def __init__(self, recipe: FastRecipe) -> None:
        super().__init__(recipe)
        self._warps = warped_pairs(recipe.warps)
        self._renders = CachedRenders("train", recipe.renders)
        validation = CachedRenders("validation", recipe.validation_pairs)
        self._validation = np.array([row["pair"] for row in validation])

    def build_model(self) -> nn.Module:
        return FastBiPoseRen()

    def make_optimizer(self, groups: list[dict[str, Any]]) -> torch.optim.Optimizer:
        return Muon(groups)

    def schedule(self, progress: float) -> float:
        return min(progress / self.recipe.warm_up, 1, (1 - progress) / 0.7)

    def make_batch(self, rng: Generator) -> Mapping[str, Array]:
        from_photo = rng.random(self.recipe.batch_size) < self.recipe.photo_share
        pairs = [
            self._warps[rng.integers(len(self._warps))] if is_photo else self._render(rng)
            for is_photo in from_photo
        ]
        batch = _examples([_mirrored(pair, rng) for pair in pairs], rng)
        return batch | {
            "position_weight": np.where(from_photo, _TEACHER_WEIGHT, 1).astype("f"),
            "tremor": rng.normal(0, _TREMOR, batch["guide"].shape).astype("f"),
        }

    def loss(self, model: Any, batch: Batch) -> Mapping[str, Tensor]:
        batch = _partly_self_guided(model, batch)
        correction, log_scales, local = _run(model, batch)
        weights = torch.stack(
            [
                batch["position_weight"],
                torch.full_like(batch["position_weight"], _DISPARITY_WEIGHT),
            ],
            -1,
        )
        weights = weights[:, None] * constant_on(_JOINT_WEIGHTS, weights.device)[:, None]
        errors = _errors(correction - batch["correction"])
        # Errors count in part by their own scale, so that hopeless joints do not drown the rest.
        # A full likelihood would give up on the hard ones.
        attention = (-0.5 * log_scales.detach()).exp()
        return {
            "joints": (weights * attention * errors).mean(),
            "regions": 0.3 * (weights * attention * _errors(local - batch["correction"])).mean(),
            "sigma": 0.3 * (errors.detach() * (-log_scales).exp() + log_scales).mean(),
        }

    def validate(self, model: Any, device: torch.device) -> Mapping[str, float]:
        batch = _examples(self._validation, np.random.default_rng(0))
        inputs = {name: torch.from_numpy(data).to(device) for name, data in batch.items()}
        found = [
            _run(model, {name: data[start : start + 25] for name, data in inputs.items()})[0]
            for start in range(0, len(self._validation), 25)
        ]
        errors = (torch.cat(found).cpu().numpy() - batch["correction"])[:, TIPS]
        mm = np.ones_like(errors) * self._validation["mm_per_pixel"][:, None, None]
        mm[..., 2] /= self._validation["parallax"][:, None]
        distances = np.linalg.norm(errors * mm, axis=-1)
        return {
            "error_mm": distances.mean(),
            "median_mm": np.median(distances),
            "guide_mm": np.linalg.norm(batch["correction"][:, TIPS] * mm, axis=-1).mean(),
            "position_px": np.median(np.linalg.norm(errors[..., :2], axis=-1)),
            "disparity_px": np.median(np.abs(errors[..., 2])),
        }

    def _render(self, rng: Generator) -> Array:
        return self._renders[int(rng.integers(len(self._renders)))]["pair"]


def _mirrored(pair: Array, rng: Generator) -> Array:
    """One of the four reflections that keep a pair rectified and the signs of its disparities."""
    pair = np.array(pair, PAIR).copy()
    if rng.random() < 0.5:
        pair["crops"] = pair["crops"][::-1, :, ::-1].copy()
        pair["truth"][:, 0] = CROP_SIZE - 1 - pair["truth"][:, 0]
    if rng.random() < 0.5:
        pair["crops"] = pair["crops"][:, ::-1].copy()
        pair["truth"][:, 1] = CROP_SIZE - 1 - pair["truth"][:, 1]
    return pair


def _examples(pairs: Sequence[Array] | Array, rng: Generator) -> dict[str, Array]:
    guides = np.array([wrong_guide(p["truth"], float(p["parallax"]), rng) for p in pairs], "f")
    return {
        "crops": np.array([pair["crops"] for pair in pairs]),
        "guide": guides,
        "parallax": np.array([[pair["parallax"]] for pair in pairs]),
        "correction": np.array([pair["truth"] for pair in pairs]) - guides,
    }


def _run(model: Any, batch: Batch) -> tuple[Tensor, ...]:
    return model(*batch_regions(batch["crops"], batch["guide"]), batch["parallax"])


@torch.no_grad()
def _partly_self_guided(model: Any, batch: Batch) -> Batch:
    """Some guides become the network's own answers, as they are while a hand is tracked.

    A network that only knew guides scattered around the truth would trust its own errors and drift.
    """
    count = int(len(batch["guide"]) * _SELF_GUIDED_SHARE) + 1
    part = {name: data[:count] for name, data in batch.items()}
    for _ in range(_SELF_GUIDED_ROUNDS):
        part["guide"] = part["guide"] + _run(model, part)[0]
    guide = torch.cat([part["guide"] + part["tremor"], batch["guide"][count:]])
    return {**batch, "guide": guide, "correction": batch["correction"] + batch["guide"] - guide}


def _errors(differences: Tensor) -> Tensor:
    """(..., 2) pixels: the distance in the image, and the disparity's error."""
    squares = differences.square()
    return (torch.stack([squares[..., :2].sum(dim=-1), squares[..., 2]], dim=-1) + 1e-4).sqrt()


TASK = FastBiPoseRenTask
