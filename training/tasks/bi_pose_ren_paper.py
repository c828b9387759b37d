"""Trains the published Bi-Pose-REN, or one of its baselines, by the paper's recipe."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from numpy.random import Generator
from pydantic import Field
from torch import Tensor, nn

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.networks.bi_pose_ren.paper import LabelLayer, PaperBiPoseRen
from hand_pose_ros.networks.bi_pose_ren.paper_crops import SCALES, moved_labels, network_input
from hand_pose_ros.networks.checkpoints import Identity, read_identity
from hand_pose_ros.recordings import ReadOptions
from training.baselines.bi_pose_ren.networks import Method, build, centred_inputs, load_method
from training.baselines.bi_pose_ren.pairs import (
    Pairs,
    errors_mm,
    mean_labels,
    recorded_pairs,
    rendered_pairs,
)
from training.task import Batch, Recipe, Task

_RATE_DROPS = (100 / 240, 160 / 240, 200 / 240)
"""Shares of the run at which the paper divides the learning rate by ten."""
_SMOOTH_L1_THRESHOLD = 0.01
_MAX_SHIFT, _MAX_ZOOM = 0.05, 0.1


class PaperRecipe(Recipe):
    """The defaults are the paper's for ThuHand17."""

    steps: int = 240_000
    batch_size: int = 128
    learning_rate: float = 1e-3
    weight_decay: float = 5e-4
    max_gradient: float = 1e9  # the paper does not clip
    validate_every: int = 10_000
    method: Method = Field(default="bi_pose_ren", description="Which row of the paper's table II.")
    guide: Path | None = Field(
        default=None,
        description="For bi_pose_ren: the trained densenet_cnn for the first iteration of "
        "training, and the first iteration's checkpoint for the second.",
    )
    optimizer: Literal["sgd", "adamw"] = Field(
        default="sgd", description="adamw also warms up and decays along a cosine."
    )
    narrow: bool = Field(default=False, description="128 neurons to a hidden layer, not 2048.")
    dropout: float = Field(default=0.5, ge=0, lt=1, description="After each hidden layer.")
    data: Path | None = Field(default=None, description="A data set or recording, not renders.")
    test_data: Path | None = Field(default=None, description="In place of its last fifth.")
    renders: int = Field(default=117_000, ge=1, description="Rendered pairs to learn from.")
    test_renders: int = Field(default=10_000, ge=1, description="Rendered pairs to test on.")

    @property
    def configuration(self) -> str:
        return "paper_narrow" if self.narrow else "paper"

    def load_pairs(self, options: ReadOptions | None = None) -> Pairs:
        if self.data:
            return recorded_pairs(self.data, self.test_data, options)
        if self.test_data:
            raise InputError(f"test_data needs data to train on, got only {self.test_data}")
        return rendered_pairs(self.renders, self.test_renders)


class PaperBiPoseRenTask(Task[PaperRecipe]):
    identity = Identity("bi_pose_ren", "paper")
    recipe_type = PaperRecipe

    def __init__(self, recipe: PaperRecipe, pairs: Pairs | None = None) -> None:
        super().__init__(recipe)
        self.identity = Identity(recipe.method, recipe.configuration)
        self._guide = _load_guide(recipe)
        self._pairs = pairs or recipe.load_pairs()

    def build_model(self) -> nn.Module:
        model = build(self.recipe.method, self.recipe.configuration)
        mean = torch.from_numpy(mean_labels(self._pairs.train)).flatten()
        for layer in model.modules():
            if isinstance(layer, LabelLayer):
                layer.bias.detach().copy_(mean)
            elif isinstance(layer, nn.Dropout):
                layer.p = self.recipe.dropout
        if isinstance(model, PaperBiPoseRen):
            assert self._guide is not None
            heir = model if isinstance(self._guide, PaperBiPoseRen) else model.init_net
            heir.load_state_dict(self._guide.state_dict())
        return model

    def make_optimizer(self, groups: list[dict[str, Any]]) -> torch.optim.Optimizer:
        if self.recipe.optimizer == "adamw":
            return super().make_optimizer(groups)
        return torch.optim.SGD(groups, momentum=0.9, fused=True)

    def schedule(self, progress: float) -> float:
        if self.recipe.optimizer == "adamw":
            return super().schedule(progress)
        return 0.1 ** sum(progress >= drop for drop in _RATE_DROPS)

    def make_batch(self, rng: Generator) -> Mapping[str, Array]:
        train, inputs, labels = self._pairs.train, [], []
        for pair in train[rng.integers(len(train), size=self.recipe.batch_size)]:
            scale = rng.choice(SCALES) * (1 + rng.uniform(-_MAX_ZOOM, _MAX_ZOOM))
            shift = rng.uniform(-_MAX_SHIFT, _MAX_SHIFT, 2).tolist()
            inputs.append(network_input(pair["pictures"], scale=scale, shift=shift))
            labels.append(moved_labels(pair["labels"], scale=scale, shift=shift))
        return {"inputs": np.array(inputs), "labels": np.array(labels, np.float32)}

    def loss(self, model: Any, batch: Batch) -> Mapping[str, Tensor]:
        inputs = batch["inputs"]
        if isinstance(model, PaperBiPoseRen):
            (labels,) = model.refiner(inputs, self._guides(inputs))
        else:
            labels = model(inputs)
        errors = nn.functional.smooth_l1_loss(
            labels, batch["labels"], reduction="sum", beta=_SMOOTH_L1_THRESHOLD
        )
        return {"labels": errors / len(inputs)}

    def validate(self, model: Any, device: torch.device) -> Mapping[str, float]:
        test = self._pairs.test
        outputs = (model(inputs) for inputs in centred_inputs(test, device))
        if isinstance(model, PaperBiPoseRen):
            labels = torch.cat([labels for labels, _ in outputs]).cpu()
            # This goes into the checkpoint, for the tracker to weigh each joint by.
            model.label_sigma.copy_(
                (labels - torch.from_numpy(test["labels"].copy())).square().mean(0).sqrt()
            )
        else:
            labels = torch.cat(list(outputs)).cpu()
        return {"error_mm": errors_mm(test, labels.numpy()).mean()}

    @torch.no_grad()
    def _guides(self, inputs: Tensor) -> Tensor:
        """The Init Net's poses; in the second iteration, half are refined by the first's model."""
        assert self._guide is not None
        guide = self._guide.to(inputs.device)
        if not isinstance(guide, PaperBiPoseRen):
            return guide(inputs)
        poses = guide.init_net(inputs)
        poses[::2] = guide.refiner(inputs[::2], poses[::2])[0]
        return poses


def _load_guide(recipe: PaperRecipe) -> nn.Module | None:
    if recipe.method != "bi_pose_ren":
        return None
    if recipe.guide is None:
        raise InputError(
            "bi_pose_ren needs an Init Net: train with method=densenet_cnn first and give its "
            "checkpoint as guide=PATH, or let `python -m training ablate` train everything"
        )
    held = read_identity(recipe.guide)
    methods: tuple[Method, ...] = ("densenet_cnn", "bi_pose_ren")
    for method in methods:
        if held == (method, recipe.configuration):
            return load_method(method, recipe.configuration, recipe.guide)
    raise InputError(
        f"expected a guide that is {' or '.join(methods)} in the configuration "
        f"{recipe.configuration}, but {recipe.guide} holds {' '.join(held)}"
    )


TASK = PaperBiPoseRenTask
