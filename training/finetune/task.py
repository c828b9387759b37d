"""Learns from the start of a recording, and is judged on its end."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from pydantic import Field
from torch import Tensor

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry.arrays import Array
from training.mono.examples import example, stacked
from training.mono.stages import (
    StagesRecipe,
    StagesTask,
    accuracy,
    exact_examples,
    label_losses,
    run,
)
from training.task import Batch

FEWEST_FRAMES = 50
_HELD_OUT_SHARE = 0.2
_MOST_HELD_OUT_CROPS = 200


class FinetuneRecipe(StagesRecipe):
    steps: int = 400
    learning_rate: float = 5e-4
    warm_up: float = 0.1
    trunk_rate: float = Field(
        default=0.0, ge=0, description="A trunk that sees only hands soon takes anything for one."
    )
    validate_every: int = 100


class FinetuneTask(StagesTask[FinetuneRecipe]):
    def __init__(self, recipe: FinetuneRecipe, frames: Sequence[Sequence[Array]]) -> None:
        super().__init__(recipe)
        if len(frames) < FEWEST_FRAMES:
            raise InputError(
                f"expected at least {FEWEST_FRAMES} frames with a hand in view whose side and "
                f"21 joints in metres are known, got {len(frames)}"
            )
        # Neighbouring frames are nearly the same, so a random split would flatter the result.
        split = round(len(frames) * (1 - _HELD_OUT_SHARE))
        self._crops, held_out = list(chain(*frames[:split])), list(chain(*frames[split:]))
        held_out = held_out[:: -(-len(held_out) // _MOST_HELD_OUT_CROPS)]
        self._validation = stacked([example(crop, np.eye(2, 3)) for crop in held_out])
        self.first_figures: Mapping[str, float] = {}

    def make_batch(self, rng: Generator) -> Mapping[str, Array]:
        rows = rng.integers(len(self._crops), size=self.recipe.batch_size)
        return stacked(exact_examples([self._crops[row] for row in rows], rng))

    def loss(self, model: Any, batch: Batch) -> Mapping[str, Tensor]:
        return label_losses(run(model, batch["image"]), batch)

    def validate(self, model: Any, device: torch.device) -> Mapping[str, float]:
        measured = accuracy(model, device, self._validation)
        figures = {"error_mm": measured["relative_mm"], "sideways_mm": measured["sideways_mm"]}
        self.first_figures = self.first_figures or figures
        return figures
