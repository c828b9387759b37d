"""Trains the published 4CHNet, or another row of its table 1, by the paper's recipe."""

from collections.abc import Mapping
from itertools import batched
from typing import Any, Literal

import numpy as np
import torch
import torch.nn.functional as F
from numpy.random import Generator
from pydantic import Field
from torch import Tensor, nn

from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.geometry.skeleton import JOINT_COUNT
from hand_pose_ros.networks.checkpoints import Identity
from hand_pose_ros.networks.four_ch_net.paper import PaperFourChNet, map_cells
from hand_pose_ros.networks.four_ch_net.paper_poses import (
    INPUT_SIZES,
    OUTER_JOINTS,
    PALM_JOINTS,
    peaks,
)
from training.baselines.four_ch_net.data import recorded_crops, rendered_crops
from training.baselines.four_ch_net.examples import UNMOVED, errors_mm, example
from training.baselines.four_ch_net.recipe import PublishedRecipe
from training.mono.examples import random_framing, stacked
from training.task import Batch, Task

type Method = Literal["2d", "2d-3d", "mask-2d", "mask-2d-3d", "four_ch_net"]

_JOINTS = {"hand": list(range(JOINT_COUNT)), "palm": PALM_JOINTS, "fingers": OUTER_JOINTS}
_MASK_WEIGHT = 0.05
_DECAY = 0.3
_HEATMAP_RADIUS = 25 / 256
"""In crop sides; a heatmap falls to 1/e there."""
_MEAN_OF = 200


class PaperRecipe(PublishedRecipe):
    """The defaults are the paper's for RHD. It then takes 250,000 steps on STB."""

    steps: int = 300_000
    learning_rate: float = 5e-5
    method: Method = Field(default="four_ch_net", description="Which row of the paper's table 1.")
    decay_every: int = Field(default=50_000, ge=1, description="Steps between drops to 0.3.")


class PaperFourChNetTask(Task[PaperRecipe]):
    identity = Identity("four_ch_net", "paper")
    recipe_type = PaperRecipe

    def __init__(self, recipe: PaperRecipe) -> None:
        super().__init__(recipe)
        self.identity = Identity(recipe.method, recipe.configuration)
        if recipe.data:
            self.train, self.test = recorded_crops(recipe.data, recipe.test_data)
        else:
            self.train = rendered_crops("train", recipe.renders)
            self.test = rendered_crops("validation", recipe.test_frames)

    def build_model(self) -> nn.Module:
        method = self.recipe.method
        model = PaperFourChNet(
            self.recipe.configuration,
            masked=not method.startswith("2d"),
            cascaded=not method.endswith("2d"),
            hierarchical=method == "four_ch_net",
        )
        mean = torch.from_numpy(self.mean_of("canonical"))
        for part, lifter in model.lifters.items():
            bias = lifter.get_parameter("pose.points.bias")
            bias.detach().copy_(mean[_JOINTS[part]].flatten())
        return model

    def schedule(self, progress: float) -> float:
        return _DECAY ** (progress * self.recipe.steps // self.recipe.decay_every)

    def make_batch(self, rng: Generator) -> Mapping[str, Array]:
        crops = [self.train.draw(rng) for _ in range(self.recipe.batch_size)]
        return stacked([self._example(crop, random_framing(rng)) for crop in crops])

    def loss(self, model: Any, batch: Batch) -> Mapping[str, Tensor]:
        """Equations 4 to 11, summed over each sample and averaged over the batch."""
        mask, heatmaps, poses = model.estimate(batch["image"])
        terms = {}
        if mask is not None:
            errors = F.cross_entropy(mask.float(), batch["mask"].long(), reduction="none")
            terms["mask"] = _MASK_WEIGHT * (errors.sum(dim=(1, 2)) * batch["has_mask"]).sum()
        truth = true_heatmaps(batch["places"], batch["mask"].shape[-1])
        for part, substages in heatmaps.items():
            errors = torch.stack(substages).float() - truth[:, _JOINTS[part]]
            terms[f"2d_{part}"] = errors.square().sum()
        for part, pose in poses.items():
            points = (pose.canonical - batch["canonical"][:, _JOINTS[part]]).square().sum()
            terms[f"3d_{part}"] = points + (pose.rotation - batch["rotation"]).square().sum()
        return {name: term / len(truth) for name, term in terms.items()}

    def validate(self, model: Any, device: torch.device) -> Mapping[str, float]:
        labels, places, relative = self.estimate_tests(model, device)
        sideways = (places - labels["places"]) ** 2
        depths = (relative - labels["relative"])[..., 2] * labels["bone"][:, None]
        depths -= depths.mean(axis=1, keepdims=True)
        # This goes into the checkpoint, for the tracker to weigh each joint by.
        squares = np.c_[sideways.mean(axis=(0, 2)), (depths**2).mean(axis=0)]
        model.pose_sigma.copy_(torch.from_numpy(squares).sqrt())
        return {
            "error_mm": errors_mm(relative, labels).mean(),
            "error_2d_percent": 100 * np.sqrt(sideways.sum(axis=-1)).mean(),
        }

    @torch.no_grad()
    def estimate_tests(
        self, model: Any, device: torch.device
    ) -> tuple[dict[str, Array], Array, Array]:
        """The test crops' labels, and the 2D places and normalised poses that the model gives."""
        labels, places, poses = [], [], []
        for crops in batched(self.test.spread(self.recipe.test_frames), 16):
            examples = [self._example(crop, UNMOVED) for crop in crops]
            images = np.array([each.pop("image") for each in examples])
            heatmaps, relative, _ = model(torch.from_numpy(images).to(device))
            labels += examples
            places.append(peaks(heatmaps.cpu().numpy()))
            poses.append(relative.cpu().numpy())
        return stacked(labels), np.concatenate(places), np.concatenate(poses)

    def mean_of(self, label: str) -> Array:
        """Over some of the training crops."""
        crops = self.train.spread(_MEAN_OF)
        return np.mean([self._example(crop, UNMOVED)[label] for crop in crops], axis=0)

    def _example(self, crop: Array, framing: Array) -> dict[str, Array]:
        name = self.recipe.configuration
        return example(crop, framing, size=INPUT_SIZES[name], cells=map_cells(name))


def true_heatmaps(places: Tensor, cells: int) -> Tensor:
    ticks = (torch.arange(cells, device=places.device) + 0.5) / cells - 0.5
    columns, rows = (-((ticks - places[..., None]) / _HEATMAP_RADIUS).square()).exp().unbind(2)
    return rows[..., :, None] * columns[..., None, :]


TASK = PaperFourChNetTask
