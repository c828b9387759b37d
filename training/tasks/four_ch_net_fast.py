"""Trains the stages of the 4CHNet that ships, on renders and model-labelled photos."""

from collections.abc import Mapping
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator
from pydantic import Field

from hand_pose_ros.geometry.arrays import Array, norm
from hand_pose_ros.geometry.skeleton import TIPS
from training.mono.examples import degraded, example, photo_crop, random_framing, stacked
from training.mono.stages import (
    StagesRecipe,
    StagesTask,
    accuracy,
    predict,
    training_batch,
)
from training.photos import balanced_chances, load_photos
from training.render_cache import CachedRenders

_TURNED_AND_MIRRORED = cv2.getRotationMatrix2D((0, 0), 15, 1) * [[-1], [1]]


class FastRecipe(StagesRecipe):
    steps: int = 30_000
    validate_every: int = 2000
    renders: int = Field(default=30_000, ge=1, description="Renders to cache and learn from.")
    photo_share: float = Field(default=0.33, gt=0, lt=1, description="Real photos in each batch.")
    validation_crops: int = Field(
        default=500, ge=1, description="Renders of other subjects, and as many held-out photos."
    )


class FastFourChNetTask(StagesTask[FastRecipe]):
    recipe_type = FastRecipe

    def __init__(self, recipe: FastRecipe) -> None:
        super().__init__(recipe)
        photos, rng = load_photos(), np.random.default_rng(0)
        self._photos, self._chances = [*map(photo_crop, photos)], balanced_chances(photos)
        self._renders = CachedRenders("train", recipe.renders)
        validation = CachedRenders("validation", recipe.validation_crops)
        self._validation = stacked(
            [example(row["crop"], random_framing(rng)) for row in validation]
        )

        held_out = load_photos("held_out")
        chosen = rng.permutation(len(held_out))[: recipe.validation_crops]
        crops = [photo_crop(held_out[index]) for index in chosen]
        for crop in crops:
            crop["image"] = degraded(crop["image"], rng)
        self._real = [
            stacked([example(crop, framing) for crop in crops])
            for framing in (np.eye(2, 3), _TURNED_AND_MIRRORED)
        ]

    def make_batch(self, rng: Generator) -> Mapping[str, Array]:
        twins = round(self.recipe.batch_size * self.recipe.photo_share / 2)
        photos = rng.choice(len(self._photos), twins, p=self._chances)
        renders = rng.integers(len(self._renders), size=self.recipe.batch_size - 2 * twins)
        return training_batch(
            [self._renders[row]["crop"] for row in renders],
            [self._photos[row] for row in photos],
            rng,
        )

    def validate(self, model: Any, device: torch.device) -> Mapping[str, float]:
        """A teacher's labels cannot rank us against it, so photos are judged by consistency."""
        figures = accuracy(model, device, self._validation)
        pose, turned = (predict(model, device, batch["image"])[0] for batch in self._real)
        moves = norm(pose[..., :2] @ _TURNED_AND_MIRRORED[:, :2].T - turned[..., :2])
        real_mm = (moves[:, TIPS] * self._real[0]["mm_per_pixel"][:, None]).mean()
        return figures | {
            "real_inconsistency_mm": real_mm,
            "error_mm": figures["relative_mm"] / 2 + real_mm,
        }


TASK = FastFourChNetTask
