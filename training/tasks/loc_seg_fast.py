"""Trains the LocSeg that ships, on whole rendered frames and model-labelled photos."""

from collections.abc import Mapping, Sequence
from itertools import batched
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from numpy.random import Generator
from pydantic import Field
from torch import Tensor, nn

from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.networks.checkpoints import Identity
from hand_pose_ros.networks.layers import rgb_planes
from hand_pose_ros.networks.loc_seg.fast import MASK_STRIDE, FastLocSeg
from hand_pose_ros.networks.loc_seg.inputs import FAST_SIZE, fitting
from hand_pose_ros.networks.loc_seg.palms import ANCHORS, likely_palms
from training.cuda_graphs import constant_on
from training.imitation import departure, relative_size, teacher_on
from training.mono.examples import degraded, stacked
from training.muon import Muon
from training.pictures.looks import LOOKS, blurred, greyed
from training.pictures.palms import example, random_view, tally
from training.pictures.photos import real_pictures
from training.pictures.picture import Picture
from training.pictures.renders import rendered_pictures
from training.task import Batch, Recipe, Task

type _Example = dict[str, Array]

_TEACHER = "palm_detection_lite"
_ANCHORS = torch.tensor(ANCHORS, dtype=torch.float32)
_FIRING_ANCHORS = 3
_LEAST_REACH = 7.0
"""Pixels: even the smallest palm has anchors this near."""
_POINT_WEIGHTS = torch.tensor([2.0, 2.0, 1.0, 0.2, 1.0, 0.2, 0.2, 0.2, 0.2])
"""The centre, the size, the wrist and the middle knuckle decide a crop."""
_STRAY_WEIGHT = 0.3
_EMPTY_LOGIT = -1.5
"""Below this, the teacher is taken to see no palm."""
_BACKGROUND_SHARE = 0.12
_PHOTO_ZOOMS, _RENDER_ZOOMS = (0.28, 1.3), (0.85, 1.6)
"""The photos show only large hands."""
_STRAY_COST = 0.25
"""Against a missed hand. A stray find only costs time, unless the next network errs too."""


class FastRecipe(Recipe):
    steps: int = 12_000
    validate_every: int = 1500
    batch_size: int = 64
    learning_rate: float = 2e-3
    weight_decay: float = 0.03
    trunk_rate: float = Field(default=0.08, ge=0, description="The trunk's share of the rate.")
    renders: int = Field(default=5000, ge=1, description="Rendered frames to cache and learn from.")
    photo_share: float = Field(default=0.45, gt=0, lt=1, description="Real photos in each batch.")
    validation_pictures: int = Field(default=150, ge=1, description="Photos, and as many renders.")


class FastLocSegTask(Task[FastRecipe]):
    identity = Identity("loc_seg", "fast")
    recipe_type = FastRecipe
    criterion = "mistakes"
    is_recordable = True

    def __init__(self, recipe: FastRecipe) -> None:
        super().__init__(recipe)
        self._photos = real_pictures("training")
        self._backgrounds = real_pictures("backgrounds")
        self._renders = rendered_pictures("train", recipe.renders)
        count, held_out = recipe.validation_pictures, real_pictures("held_out")
        photos = [
            _as_it_is(held_out[row]) for row in np.linspace(0, len(held_out) - 1, count, dtype=int)
        ]
        self._validation = {
            name: [photo | {"image": look(photo["image"])} for photo in photos]
            for name, look in LOOKS.items()
        }
        self._validation["rendered"] = [*map(_as_it_is, rendered_pictures("validation", count))]

    def build_model(self) -> nn.Module:
        model = FastLocSeg()
        model.trunk.load_state_dict(teacher_on(_TEACHER, torch.device("cpu")).state_dict())
        return model

    def rate_of(self, name: str, parameter: Tensor) -> float:
        return (
            self.recipe.trunk_rate * relative_size(parameter) if name.startswith("trunk") else 1.0
        )

    def make_optimizer(self, groups: list[dict[str, Any]]) -> torch.optim.Optimizer:
        return Muon(groups)

    def make_batch(self, rng: Generator) -> Mapping[str, Array]:
        """Photos come first. The teacher sees them as they are."""
        size = self.recipe.batch_size
        real = [self._photo(rng) for _ in range(max(round(size * self.recipe.photo_share), 2))]
        rendered = [_viewed(self._renders, _RENDER_ZOOMS, rng) for _ in range(size - len(real))]
        batch = stacked(real + rendered)
        taught = batch["image"][: len(real)].copy()
        for row, image in enumerate(batch["image"]):
            # The teacher misses most in grey and in blur, of which the renders have plenty already.
            for look in (greyed, blurred):
                image[:] = look(image) if row < len(real) and rng.random() < 0.2 else image
            image[:] = degraded(image, rng)
        return batch | {"taught_image": taught}

    def loss(self, model: Any, batch: Batch) -> Mapping[str, Tensor]:
        features = model.trunk.features(rgb_planes(batch["image"]))
        offsets, logits, mask = (output.float() for output in model.corrected(*features))
        teacher: Any = teacher_on(_TEACHER, mask.device)
        *taught, _, taught_logits = teacher.features(rgb_planes(batch["taught_image"]))
        # Crowded photos have no known background, and without theirs it finds palms in any room.
        empty = torch.zeros_like(logits)
        empty[: len(taught_logits)] = taught_logits < _EMPTY_LOGIT
        imitation = torch.stack([departure(features[i][: len(t)], t) for i, t in enumerate(taught)])
        known = batch["known"]
        errors = F.binary_cross_entropy_with_logits(
            mask, batch["mask"] / known.clamp(min=1e-3), known, reduction="mean"
        )
        return {
            "mask": 10 * errors,
            "taught": imitation.sum(),
            **palm_losses(offsets, logits, batch, empty=empty),
        }

    def validate(self, model: Any, device: torch.device) -> Mapping[str, float]:
        figures = {
            f"{name}_{figure}": value
            for name, examples in self._validation.items()
            for figure, value in measure(model, examples, device).items()
            if figure != "iou" or name == "rendered"  # Photos have no outlines.
        }
        mistakes = [
            1 - figures[f"{name}_found"] + _STRAY_COST * figures[f"{name}_strays"] for name in LOOKS
        ]
        return {"mistakes": float(np.mean(mistakes)), **figures}

    def _photo(self, rng: Generator) -> _Example:
        pictures = self._backgrounds if rng.random() < _BACKGROUND_SHARE else self._photos
        return _viewed(pictures, _PHOTO_ZOOMS, rng)


def _viewed(pictures: Sequence[Picture], zooms: tuple[float, float], rng: Generator) -> _Example:
    picture = pictures[int(rng.integers(len(pictures)))]
    return example(picture, random_view(picture, rng, zooms=zooms))


def palm_losses(
    offsets: Tensor, logits: Tensor, batch: Batch, *, empty: Tensor
) -> dict[str, Tensor]:
    """Some anchors near each palm must fire, and none elsewhere.

    Which ones is left to the network, because the pretrained detector has already chosen.
    `empty` is 1 for further anchors that are on no hand, beside those on the known background.
    """
    anchors, palms, wanted = constant_on(_ANCHORS, logits.device), batch["palms"], batch["wanted"]
    sides = palms[:, :, 1, :1]
    distances = (palms[:, :, :1] - anchors).norm(dim=-1)
    near = (distances < (0.5 * sides).clamp(min=_LEAST_REACH)) & (sides > 0)
    near_logits = logits[:, None].masked_fill(~near, -30)

    columns, rows = (anchors / MASK_STRIDE).long().T
    far = batch["known"][:, rows, columns].maximum(empty) * ~near.any(dim=1)
    strays = far * logits.sigmoid() * F.softplus(logits)
    misses = F.softplus(-near_logits.topk(_FIRING_ANCHORS).values).mean(dim=-1)

    # Anchors count by their scores, as they do when they are merged into one palm.
    scores, picks = F.logsigmoid(near_logits.detach()).topk(4 * _FIRING_ANCHORS)
    is_place = torch.arange(9, device=logits.device) != 1
    points = offsets.unflatten(-1, (9, 2)) + anchors[:, None] * is_place[:, None]
    picked = points[torch.arange(len(points), device=logits.device)[:, None, None], picks]
    errors = (picked - palms[:, :, None]).abs().mean(dim=-1)
    errors = errors * constant_on(_POINT_WEIGHTS, logits.device)
    boxes = (scores.softmax(dim=-1) * errors.sum(dim=-1) / sides.clamp(min=1)).sum(dim=-1)
    return {
        "misses": (wanted * misses).sum() / len(logits),
        "strays": _STRAY_WEIGHT * strays.sum() / len(logits),
        "boxes": (wanted * boxes).sum() / len(logits),
    }


def measure(model: Any, examples: Sequence[_Example], device: torch.device) -> dict[str, float]:
    """The share of hands found, stray finds for each picture, and the masks' IoU."""
    tallies, common, union = [], 0, 0
    for batch in batched(examples, 8):
        outputs = model(torch.from_numpy(stacked(batch)["image"]).to(device))
        rows = (output.cpu().numpy() for output in outputs)
        for labels, offsets, logits, mask in zip(batch, *rows, strict=True):
            palms = likely_palms(offsets, logits)
            tallies.append((*tally(palms, labels), labels["wanted"].sum()))
            common += ((mask > 0) & (labels["mask"] > 0.5)).sum()
            union += ((mask > 0) | (labels["mask"] > 0.5)).sum()
    found, strays, wanted = np.sum(tallies, axis=0)
    return {
        "found": found / max(wanted, 1),
        "strays": strays / len(examples),
        "iou": common / max(union, 1),
    }


def _as_it_is(picture: Picture) -> _Example:
    return example(picture, fitting(picture.mask(), FAST_SIZE))


TASK = FastLocSegTask
