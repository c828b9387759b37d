"""How the `fast` 4CHNet learns from labelled crops, wherever they come from."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from numpy.random import Generator
from pydantic import Field
from torch import Tensor, nn

from hand_pose_ros.geometry.arrays import Array, norm
from hand_pose_ros.geometry.skeleton import JOINT_COUNT, MIDDLE_KNUCKLE, TIPS
from hand_pose_ros.networks.checkpoints import Identity
from hand_pose_ros.networks.four_ch_net.fast import CELLS, FastFourChNet, cell_offsets
from training.cuda_graphs import constant_on
from training.imitation import relative_size
from training.mono.examples import degraded, example, random_framing
from training.muon import Muon
from training.task import Batch, Recipe, Task

JOINT_WEIGHTS = torch.ones(JOINT_COUNT).index_fill(0, torch.tensor([0, *TIPS]), 2.0)
_EXACT = (1.0, 0.5)
"""How much a label counts in the image and in depth."""


class Outputs(NamedTuple):
    """Of the trunk, then of the stages."""

    coarse: Tensor
    pooled: Tensor
    first_pose: Tensor
    beliefs: Tensor
    pose: Tensor
    log_scales: Tensor
    mask: Tensor
    heatmaps: Tensor
    seen: Tensor

    def rows(self, part: slice) -> "Outputs":
        return Outputs(*(output[part] for output in self))


class StagesRecipe(Recipe):
    batch_size: int = 24
    learning_rate: float = 2e-3
    weight_decay: float = 0.03
    trunk_rate: float = Field(default=0.2, ge=0, description="The trunk's share of the rate.")


class StagesTask[R: StagesRecipe](Task[R]):
    identity = Identity("four_ch_net", "fast")
    is_recordable = True

    def build_model(self) -> nn.Module:
        model = FastFourChNet()
        model.trunk.requires_grad_(self.recipe.trunk_rate > 0)
        return model

    def make_optimizer(self, groups: list[dict[str, Any]]) -> torch.optim.Optimizer:
        return Muon(groups)

    def rate_of(self, name: str, parameter: Tensor) -> float:
        return (
            self.recipe.trunk_rate * relative_size(parameter) if name.startswith("trunk") else 1.0
        )

    def schedule(self, progress: float) -> float:
        return min(progress / self.recipe.warm_up, 1, (1 - progress) / 0.7)


def run(model: Any, images: Tensor) -> Outputs:
    *features, beliefs = model.trunk(images)
    return Outputs._make([*features[2:], beliefs, *model.stages(*features)])


def label_losses(outputs: Outputs, batch: Batch) -> dict[str, Tensor]:
    truth = batch["pose"]
    weights = batch["weight"][:, None] * constant_on(JOINT_WEIGHTS, truth.device)[:, None]
    errors, log_scales = _errors(outputs.pose - truth), outputs.log_scales
    # As for Bi-Pose-REN, errors count in part by their own scale.
    shares = weights * (-0.5 * log_scales.detach()).exp()
    columns, rows = cell_offsets(truth, CELLS)
    peaks = weights[..., :1] * (-2 * (columns.square() + rows.square())).softmax(dim=-1)
    beliefs = torch.stack([torch.ones_like(batch["is_right"]), batch["is_right"]], dim=-1)
    bce = F.binary_cross_entropy_with_logits
    return {
        "beliefs": 2 * bce(outputs.beliefs.float(), beliefs),
        "trunk": 0.2 * (shares * _errors(outputs.first_pose - truth)).mean(),
        "mask": 3 * bce(outputs.mask.float(), batch["mask"], batch["mask_weight"]),
        "heatmaps": -0.3 * (peaks * outputs.heatmaps.log_softmax(dim=-1)).sum(dim=-1).mean(),
        "2d": 0.2 * (shares[..., 0] * (outputs.seen - truth[..., :2]).norm(dim=-1)).mean(),
        "3d": (shares * errors).mean(),
        "sigma": 0.2 * (weights * (errors.detach() * (-log_scales).exp() + log_scales)).mean(),
    }


def exact_examples(crops: Sequence[Array], rng: Generator) -> list[dict[str, Array]]:
    examples = (example(crop, random_framing(rng)) for crop in crops)
    weight = np.array(_EXACT, "f")
    return [row | {"image": degraded(row["image"], rng), "weight": weight} for row in examples]


def accuracy(model: Any, device: torch.device, batch: Mapping[str, Array]) -> dict[str, float]:
    """The fingertips' mean errors in millimetres, and the mask's mean intersection over union."""
    outputs = predict(model, device, batch["image"])
    errors = (outputs["pose"] - batch["pose"]) * batch["mm_per_pixel"][:, None, None]
    found, true = outputs["mask"] > 0, batch["mask"] > 0.5
    overlaps = (found & true).sum(axis=(1, 2)) / (found | true).sum(axis=(1, 2)).clip(1)
    return {
        "relative_mm": norm(errors[:, TIPS] - errors[:, [MIDDLE_KNUCKLE]]).mean(),
        "sideways_mm": norm(errors[:, TIPS, :2]).mean(),
        "mask_iou": overlaps.mean(),
    }


def predict(model: Any, device: torch.device, images: Array) -> dict[str, Array]:
    parts = [run(model, part.to(device)) for part in torch.from_numpy(images).split(25)]
    return {
        name: torch.cat([getattr(part, name) for part in parts]).cpu().numpy()
        for name in ("pose", "mask", "beliefs")
    }


def _errors(differences: Tensor) -> Tensor:
    """(..., 2) pixels: in the image, and in depth."""
    squares = differences.square()
    return (torch.stack([squares[..., :2].sum(dim=-1), squares[..., 2]], -1) + 1e-2).sqrt()
