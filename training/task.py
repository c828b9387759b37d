"""What the trainer needs to know about a network: its recipe, its data and its loss."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import torch

# Optimisers import this late, and with it triton, which crashes if Mesa's LLVM was loaded first.
import torch._dynamo
from pydantic import BaseModel, ConfigDict, Field, model_validator
from torch import Tensor, nn

from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.networks.checkpoints import Identity

type Batch = Mapping[str, Tensor]


class Recipe(BaseModel):
    """Everything that decides a run's result. A task subclasses it to add or change fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    steps: int = Field(default=10_000, ge=1, description="Steps in the whole run.")
    minutes: float | None = Field(
        default=None, gt=0, description="Hurry the schedule so that the whole run ends by then."
    )
    batch_size: int = Field(default=32, ge=1, description="Samples per step in each process.")
    learning_rate: float = Field(default=1e-3, gt=0, description="The schedule's peak.")
    warm_up: float = Field(default=0.03, gt=0, le=1, description="Share of the run to reach it.")
    weight_decay: float = Field(default=0.01, ge=0, description="Spares biases and scales.")
    max_gradient: float = Field(default=1.0, gt=0, description="Clip the gradient to this norm.")
    bf16: bool = Field(default=True, description="Compute in bf16 where the hardware has it.")
    validate_every: int = Field(default=500, ge=1, description="Steps between validations.")
    seed: int = Field(default=0, ge=0, description="Decides the first weights and every batch.")

    @model_validator(mode="after")
    def _keep_limits(self) -> Self:
        """A subclass that gives a field another default would otherwise drop its limits."""
        if type(self) is not Recipe:
            Recipe(**{name: getattr(self, name) for name in Recipe.model_fields})
        return self


class Task[R: Recipe](ABC):
    """Load data and fill caches in `__init__`: one process on each machine runs it first."""

    identity: Identity
    recipe_type: type[R]
    criterion = "error_mm"
    """The validation figure whose lowest value marks the best weights."""
    is_recordable = False
    """Whether the loss and the optimiser keep the rules of `cuda_graphs.Replayed`."""

    def __init__(self, recipe: R) -> None:
        self.recipe = recipe

    @abstractmethod
    def build_model(self) -> nn.Module:
        """The untrained module. torch's generator has been seeded."""

    @abstractmethod
    def make_batch(self, rng: np.random.Generator) -> Mapping[str, Array]:
        """`recipe.batch_size` samples that depend on `rng` alone, which makes resuming exact."""

    @abstractmethod
    def loss(self, model: Any, batch: Batch) -> Mapping[str, Tensor]:
        """Named, weighted terms, whose sum is minimised. Runs under autocast."""

    @abstractmethod
    def validate(self, model: Any, device: torch.device) -> Mapping[str, float]:
        """Named figures, `criterion` among them. Runs in f32."""

    def rate_of(self, name: str, parameter: Tensor) -> float:
        """A parameter's share of the learning rate. Only those that take the whole rate decay."""
        return 1.0

    def schedule(self, progress: float) -> float:
        """The share of the peak learning rate when `progress`, 0 to 1, of the run is done."""
        return min(progress / self.recipe.warm_up, 1) * (1 + math.cos(math.pi * progress)) / 2

    def make_optimizer(self, groups: list[dict[str, Any]]) -> torch.optim.Optimizer:
        """Each group already has its `lr` and `weight_decay`."""
        return torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
