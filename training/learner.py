"""A model and its optimiser: one step of learning, and the state that resuming needs."""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from hand_pose_ros.networks.checkpoints import load_weights
from training.cuda_graphs import Replayed
from training.depthwise import FastDepthwiseGradients
from training.processes import Process
from training.task import Batch, Task


class _Objective(nn.Module):
    """The loss as a module, so that a task may call any of its model's methods under DDP."""

    def __init__(self, task: Task, model: nn.Module) -> None:
        super().__init__()
        self.task, self.model = task, model

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        return dict(self.task.loss(self.model, batch))


class Learner:
    def __init__(self, task: Task, process: Process, *, weights: Path | None = None) -> None:
        self._task, self._process = task, process
        torch.manual_seed(task.recipe.seed)
        self.model = task.build_model().to(process.device)
        if weights:  # Before the optimiser is made, because a layer's rate may follow its size.
            load_weights(self.model, weights)
        for layer in self.model.modules():
            if isinstance(layer, nn.Conv2d):
                layer.to(memory_format=torch.channels_last)
        self._optimizer = task.make_optimizer(_parameter_groups(task, self.model))
        self._peak_rates = [group["lr"] for group in self._optimizer.param_groups]
        bf16 = task.recipe.bf16 and process.has_bf16
        self._autocast = partial(
            torch.autocast, process.device.type, torch.bfloat16, enabled=bf16, cache_enabled=False
        )
        self._objective: nn.Module = _Objective(task, self.model).train()
        if process.count > 1:
            self._objective = DistributedDataParallel(self._objective, find_unused_parameters=True)
        self._batch: dict[str, Tensor] = {}
        self._differentiate: Callable[[], dict[str, Tensor]] = self._losses_and_gradients
        self._update: Callable[[], object] = self._optimizer.step
        self._is_recorded = (
            task.is_recordable and process.device.type == "cuda" and process.count == 1
        )
        if self._is_recorded:
            self._differentiate, self._update = (
                Replayed(self._differentiate),
                Replayed(self._update),
            )
            self._rates = torch.zeros(len(self._peak_rates), device=process.device)

    def learn(self, batch: Batch, *, step: int, progress: float) -> dict[str, float] | None:
        """The loss's terms; None, with no update made, if the gradient was not finite."""
        torch.manual_seed(hash((self._task.recipe.seed, self._process.rank, step)))
        rates: Any = [peak * self._task.schedule(progress) for peak in self._peak_rates]
        if self._is_recorded:  # A recording reads each input from where it first was.
            rates = self._rates.copy_(torch.tensor(rates))
            batch = {name: self._batch.get(name, new).copy_(new) for name, new in batch.items()}
        self._batch = dict(batch)
        for group, rate in zip(self._optimizer.param_groups, rates, strict=True):
            group["lr"] = rate

        results = self._differentiate()
        *values, gradient = torch.stack([*results.values()]).tolist()
        if not math.isfinite(gradient):
            return None
        with self._autocast():  # Muon's step is mostly matrix products.
            self._update()
        return dict(zip(results, values, strict=False))

    def _losses_and_gradients(self) -> dict[str, Tensor]:
        """The loss's terms, and last the gradient's norm."""
        with self._autocast(), FastDepthwiseGradients():
            terms = self._objective(self._batch)
        values = torch.stack([term.float() for term in terms.values()])
        self._optimizer.zero_grad(set_to_none=not self._is_recorded)
        values.sum().backward()
        norm = nn.utils.clip_grad_norm_(self.model.parameters(), self._task.recipe.max_gradient)
        return dict(zip(terms, values.detach(), strict=True)) | {"gradient": norm}

    @torch.no_grad()
    def validate(self) -> dict[str, float]:
        figures = self._task.validate(self.model.eval(), self._process.device)
        self.model.train()
        return {name: float(value) for name, value in figures.items()}

    def state_dict(self) -> dict[str, Any]:
        return {"model": self.model.state_dict(), "optimizer": self._optimizer.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.model.load_state_dict(state["model"])
        self._optimizer.load_state_dict(state["optimizer"])


def _parameter_groups(task: Task, model: nn.Module) -> list[dict[str, Any]]:
    groups = defaultdict(list)
    for name, parameter in model.named_parameters():
        if parameter.requires_grad:
            share = task.rate_of(name, parameter.detach())
            decay = task.recipe.weight_decay if parameter.ndim > 1 and share == 1 else 0.0
            groups[task.recipe.learning_rate * share, decay].append(parameter)
    return [
        {"params": parameters, "lr": rate, "weight_decay": decay}
        for (rate, decay), parameters in groups.items()
    ]
