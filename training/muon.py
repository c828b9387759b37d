"""An optimiser that gets more from each sample than Adam does on small networks."""

from typing import Any

import torch
from torch import Tensor

_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
"""Keller Jordan's coefficients: five rounds bring every singular value near one."""
_MOMENTUM, _SQUARES_MOMENTUM = 0.9, 0.99
_NARROWEST = 16


class Muon(torch.optim.Optimizer):
    """Orthogonalised momentum for weight matrices and convolutions, and Adam for the rest.

    `torch.optim.Muon` takes no convolutions. Steps are scaled to the size of Adam's, so that both
    share one learning rate.
    """

    def __init__(self, groups: list[dict[str, Any]]) -> None:
        super().__init__(groups, {})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for parameter in group["params"]:
                if parameter.grad is not None:
                    update = self._update(parameter.grad, self.state[parameter])
                    parameter -= group["lr"] * update.add(parameter, alpha=group["weight_decay"])

    def _update(self, gradient: Tensor, state: dict[str, Any]) -> Tensor:
        if not state:
            state.update(mean=torch.zeros_like(gradient), squares=torch.zeros_like(gradient))
        mean = state["mean"].lerp_(gradient, 1 - _MOMENTUM)
        if min(len(gradient), gradient[0].numel()) >= _NARROWEST:
            matrix = gradient.lerp(mean, _MOMENTUM).flatten(1)
            return _orthogonalised(matrix).reshape(mean.shape) * (0.2 * max(matrix.shape) ** 0.5)
        squares = state["squares"].lerp_(gradient.square(), 1 - _SQUARES_MOMENTUM)
        # Both start at zero, which makes the first steps up to twice as long; warming up covers it.
        return mean / (squares.sqrt() + 1e-8)


def _orthogonalised(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    a, b, c = _NEWTON_SCHULZ
    result = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = result @ result.T
        result = torch.addmm(result, torch.addmm(gram, gram, gram, beta=b, alpha=c), result, beta=a)
    return result
