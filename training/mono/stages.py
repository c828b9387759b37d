"""How the stages of the `fast` 4CHNet learn, whatever from."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from numpy.random import Generator
from torch import Tensor, nn

from hand_pose_ros.geometry.arrays import Array, norm
from hand_pose_ros.geometry.skeleton import JOINT_COUNT, MIDDLE_KNUCKLE, TIPS
from hand_pose_ros.networks import Network
from hand_pose_ros.networks.checkpoints import Identity
from hand_pose_ros.networks.four_ch_net.fast import CELLS, FastFourChNet, cell_offsets
from hand_pose_ros.networks.pretrained import pretrained_path
from hand_pose_ros.networks.registry import Architecture, Model
from training.mono.examples import degraded, example, random_framing, stacked
from training.muon import Muon
from training.task import Batch, Recipe, Task

_JOINT_WEIGHTS = torch.ones(JOINT_COUNT).index_fill(0, torch.tensor([0, *TIPS]), 2.0)
_EXACT, _MODEL_LABELLED = (1.0, 0.5), (0.6, 0.05)
"""How much a label counts in the image and in depth."""


class StagesRecipe(Recipe):
    batch_size: int = 24
    learning_rate: float = 3e-3
    weight_decay: float = 0.05


class StagesTask[R: StagesRecipe](Task[R]):
    identity = Identity("four_ch_net", "fast")

    def build_model(self) -> nn.Module:
        return FastFourChNet()

    def make_optimizer(self, groups: list[dict[str, Any]]) -> torch.optim.Optimizer:
        return Muon(groups)

    def schedule(self, progress: float) -> float:
        return min(progress / self.recipe.warm_up, 1, (1 - progress) / 0.7)

    def loss(self, model: Any, batch: Batch) -> Mapping[str, Tensor]:
        pose, log_scales, mask, heatmaps, seen = _run(model, batch["image"])
        truth, weights = batch["pose"], batch["weight"][:, None]
        weights = weights * _JOINT_WEIGHTS.to(truth.device)[:, None]
        squares = (pose - truth).square()
        errors = (torch.stack([squares[..., :2].sum(dim=-1), squares[..., 2]], -1) + 1e-2).sqrt()
        # As for Bi-Pose-REN, errors count in part by their own scale.
        shares = weights * (-0.5 * log_scales.detach()).exp()
        columns, rows = cell_offsets(truth, CELLS)
        peaks = (-2 * (columns.square() + rows.square())).softmax(dim=-1)
        misses = (batch["unframing"][:, None] * (pose - truth)[..., None, :2]).sum(dim=-1)
        disagreements = ((misses - misses[batch["twin"]]).square().sum(dim=-1) + 1e-2).sqrt()
        bce = F.binary_cross_entropy_with_logits
        return {
            "consistency": 0.4 * (_JOINT_WEIGHTS.to(truth.device) * disagreements).mean(),
            "mask": 3 * bce(mask.float(), batch["mask"], batch["mask_weight"]),
            "heatmaps": -0.3
            * (weights[..., :1] * peaks * heatmaps.log_softmax(dim=-1)).mean(dim=(0, 1)).sum(),
            "2d": 0.2 * (shares[..., 0] * (seen - truth[..., :2]).norm(dim=-1)).mean(),
            "3d": (shares * errors).mean(),
            "sigma": 0.2 * (weights * (errors.detach() * (-log_scales).exp() + log_scales)).mean(),
        }


def training_batch(
    exact: Sequence[Array], photos: Sequence[Array], rng: Generator
) -> dict[str, Array]:
    """Each photo comes twice, framed and degraded differently; an exact crop is its own twin."""
    crops = [*photos, *photos, *exact]
    framings = [random_framing(rng) for _ in crops]
    batch = stacked([*map(example, crops, framings)])
    twins = np.arange(len(crops))
    twins[: 2 * len(photos)] = np.roll(twins[: 2 * len(photos)], len(photos))
    return batch | {
        "image": np.array([degraded(image, rng) for image in batch["image"]]),
        "weight": np.array([_MODEL_LABELLED] * 2 * len(photos) + [_EXACT] * len(exact), "f"),
        "unframing": np.linalg.inv(np.array(framings, "f")[..., :2]),
        "twin": twins,
    }


def accuracy(model: Any, device: torch.device, batch: Mapping[str, Array]) -> dict[str, float]:
    """The fingertips' mean errors in millimetres, and the mask's mean intersection over union."""
    pose, mask = predict(model, device, batch["image"])
    errors = (pose - batch["pose"]) * batch["mm_per_pixel"][:, None, None]
    found, true = mask > 0, batch["mask"] > 0.5
    overlaps = (found & true).sum(axis=(1, 2)) / (found | true).sum(axis=(1, 2)).clip(1)
    return {
        "relative_mm": norm(errors[:, TIPS] - errors[:, [MIDDLE_KNUCKLE]]).mean(),
        "sideways_mm": norm(errors[:, TIPS, :2]).mean(),
        "mask_iou": overlaps.mean(),
    }


def predict(model: Any, device: torch.device, images: Array) -> list[Array]:
    """Poses and the masks' logits."""
    parts = [_run(model, part.to(device)) for part in torch.from_numpy(images).split(25)]
    return [torch.cat([part[output] for part in parts]).cpu().numpy() for output in (0, 2)]


def _run(model: Any, images: Tensor) -> tuple[Tensor, ...]:
    if images.is_cpu:
        outputs = [torch.from_numpy(output) for output in _cpu_trunk()(images.numpy())]
    else:
        outputs = model.trunk(images)
    *maps, pooled, pose, _, _ = outputs
    maps = [level.contiguous(memory_format=torch.channels_last) for level in maps]
    return model.stages(*maps, pooled, pose.float())


@cache
def _cpu_trunk() -> Network:
    """The trunk is frozen, and OpenVINO runs it several times as fast as torch does."""
    from hand_pose_ros.networks.openvino_engine import OpenVinoEngine

    name, threads = "hand_landmark_full", torch.get_num_threads()
    architecture = Architecture(factory="hand_pose_ros.networks.four_ch_net.fast:Trunk")
    model = Model(name, architecture, pretrained_path(name))
    return OpenVinoEngine(model, batch=threads, threads=threads)
