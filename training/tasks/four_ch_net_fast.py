"""Trains the 4CHNet that ships: on renders by their labels, and on photos by a teacher's too."""

from collections.abc import Mapping
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator
from pydantic import Field
from torch import Tensor, nn

from hand_pose_ros.geometry.arrays import Array, Image, norm
from hand_pose_ros.geometry.skeleton import TIPS
from training.cuda_graphs import constant_on
from training.mono.distilling import imitation_losses, start_from_teacher
from training.mono.examples import (
    cluttered,
    degraded,
    example,
    photo_crop,
    random_crop,
    random_framing,
    stacked,
)
from training.mono.stages import (
    JOINT_WEIGHTS,
    StagesRecipe,
    StagesTask,
    accuracy,
    exact_examples,
    label_losses,
    predict,
    run,
)
from training.photos import balanced_chances, load_photos
from training.pictures.photos import real_pictures
from training.pictures.renders import rendered_pictures
from training.render_cache import CachedRenders
from training.task import Batch

_TURNED_AND_MIRRORED = cv2.getRotationMatrix2D((0, 0), 15, 1) * [[-1], [1]]
_MODEL_LABELLED = (0.7, 0.08)
"""How much such a label counts in the image and in depth."""


class FastRecipe(StagesRecipe):
    steps: int = 30_000
    batch_size: int = 128
    validate_every: int = 2000
    renders: int = Field(default=30_000, ge=1, description="Renders to cache and learn from.")
    frames: int = Field(default=5000, ge=1, description="Whole renders to take stray crops from.")
    photo_share: float = Field(default=0.34, gt=0, lt=0.7, description="Real hands in each batch.")
    stray_share: float = Field(default=0.14, gt=0, lt=0.3, description="Crops aimed anywhere.")
    validation_crops: int = Field(
        default=500, ge=1, description="Renders of other subjects, and as many held-out photos."
    )


class FastFourChNetTask(StagesTask[FastRecipe]):
    """A batch holds stray crops, then each photo twice, then renders."""

    recipe_type = FastRecipe

    def __init__(self, recipe: FastRecipe) -> None:
        super().__init__(recipe)
        self._strays = max(round(recipe.batch_size * recipe.stray_share), 1)
        self._twins = max(round(recipe.batch_size * recipe.photo_share / 2), 1)
        photos, rng = load_photos(), np.random.default_rng(0)
        self._photos, self._chances = [*map(photo_crop, photos)], balanced_chances(photos)
        self._pictures = [
            real_pictures("training"),
            real_pictures("backgrounds"),
            rendered_pictures("train", recipe.frames),
        ]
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

    def build_model(self) -> nn.Module:
        model: Any = super().build_model()
        start_from_teacher(model.trunk)
        return model

    def make_batch(self, rng: Generator) -> Mapping[str, Array]:
        strays = [self._stray(rng) for _ in range(self._strays)]
        rows = 2 * rng.choice(len(self._photos), self._twins, p=self._chances).tolist()
        framings = [random_framing(rng) for _ in rows]
        photos = [example(self._photos[row], f) for row, f in zip(rows, framings, strict=True)]
        taught = strays + [cluttered(p, strays[rng.integers(len(strays))], rng) for p in photos]

        rendered = rng.integers(len(self._renders), size=self.recipe.batch_size - len(taught))
        exact = exact_examples([self._renders[row]["crop"] for row in rendered], rng)
        labelled = [photo | {"weight": np.array(_MODEL_LABELLED, "f")} for photo in photos] + exact
        images = [degraded(image, rng) for image in taught] + [row["image"] for row in exact]
        for row in labelled:
            del row["image"]
        return stacked(labelled) | {
            "image": np.array(images),
            "taught_image": np.array(taught),
            "unframing": np.linalg.inv(np.array(framings, "f")[..., :2]),
        }

    def loss(self, model: Any, batch: Batch) -> Mapping[str, Tensor]:
        outputs = run(model, batch["image"])
        taught, labelled = slice(len(batch["taught_image"])), slice(self._strays, None)
        misses = (outputs.pose[labelled] - batch["pose"])[: 2 * self._twins, :, None, :2]
        first, second = (batch["unframing"][:, None] * misses).sum(dim=-1).chunk(2)
        disagreements = ((first - second).square().sum(dim=-1) + 1e-2).sqrt()
        weights = constant_on(JOINT_WEIGHTS, misses.device)
        return {
            **label_losses(outputs.rows(labelled), batch),
            **imitation_losses(outputs.rows(taught), batch["taught_image"]),
            "consistency": 0.15 * (weights * disagreements).mean(),
        }

    def validate(self, model: Any, device: torch.device) -> Mapping[str, float]:
        """A teacher's labels cannot rank us against it, so photos are judged by consistency."""
        figures, labels = accuracy(model, device, self._validation), self._real[0]
        plain, turned = (predict(model, device, batch["image"]) for batch in self._real)

        def tips_mm(offsets: Array) -> float:
            return (norm(offsets)[:, TIPS] * labels["mm_per_pixel"][:, None]).mean()

        pixels = plain["pose"][..., :2]
        real_mm = tips_mm(pixels @ _TURNED_AND_MIRRORED[:, :2].T - turned["pose"][..., :2])
        return figures | {
            "real_found": np.mean(plain["beliefs"][:, 0] > 0),
            "real_side_flips": np.mean((plain["beliefs"][:, 1] > 0) != labels["is_right"]),
            "real_from_teacher_mm": tips_mm(pixels - labels["pose"][..., :2]),
            "real_inconsistency_mm": real_mm,
            "error_mm": figures["relative_mm"] / 2 + real_mm,
        }

    def _stray(self, rng: Generator) -> Image:
        pictures = self._pictures[rng.choice(3, p=[0.5, 0.25, 0.25])]
        return random_crop(pictures[rng.integers(len(pictures))].image(), rng)


TASK = FastFourChNetTask
