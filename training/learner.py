"""A model and its optimiser: one step of learning, and the state that resuming needs."""

from collections import defaultdict
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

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
    def __init__(self, task: Task, process: Process) -> None:
        self._task, self._process = task, process
        torch.manual_seed(task.recipe.seed)
        self.model = task.build_model().to(process.device)
        for layer in self.model.modules():
            if isinstance(layer, nn.Conv2d):
                layer.to(memory_format=torch.channels_last)
        self._optimizer = task.make_optimizer(_parameter_groups(task, self.model))
        self._peak_rates = [group["lr"] for group in self._optimizer.param_groups]
        bf16 = task.recipe.bf16 and process.has_bf16
        self._autocast = partial(torch.autocast, process.device.type, torch.bfloat16, enabled=bf16)
        self._objective: nn.Module = _Objective(task, self.model).train()
        if process.count > 1:
            self._objective = DistributedDataParallel(self._objective, find_unused_parameters=True)

    def learn(self, batch: Batch, *, step: int, progress: float) -> dict[str, float] | None:
        """The loss's terms; None, with no update made, if the gradient was not finite."""
        recipe, process = self._task.recipe, self._process
        torch.manual_seed(hash((recipe.seed, process.rank, step)))
        with self._autocast():
            terms = self._objective(batch)
        values = torch.stack([term.float() for term in terms.values()])
        self._optimizer.zero_grad()
        values.sum().backward()
        if not nn.utils.clip_grad_norm_(self.model.parameters(), recipe.max_gradient).isfinite():
            return None
        for group, peak in zip(self._optimizer.param_groups, self._peak_rates, strict=True):
            group["lr"] = peak * self._task.schedule(progress)
        with self._autocast():  # Muon's step is mostly matrix products.
            self._optimizer.step()
        return dict(zip(terms, values.tolist(), strict=True))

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
            decay = task.recipe.weight_decay if parameter.ndim > 1 else 0.0
            groups[task.recipe.learning_rate * task.rate_of(name), decay].append(parameter)
    return [
        {"params": parameters, "lr": rate, "weight_decay": decay}
        for (rate, decay), parameters in groups.items()
    ]
