"""Gradients of depthwise convolutions on a CPU, where torch's take most of a training step."""

from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from torch.overrides import TorchFunctionMode

from hand_pose_ros.geometry.arrays import Array


class FastDepthwiseGradients(TorchFunctionMode):
    """Within it, a CPU's depthwise `nn.Conv2d` layers get the same gradients sooner."""

    def __torch_function__(
        self, func: Callable, types: object, args: Sequence = (), kwargs: dict | None = None
    ) -> Any:
        if func is torch.conv2d and len(args) == 7:
            planes, weight, bias, stride, padding, dilation, groups = args
            is_depthwise = groups == planes.shape[1] == len(weight) > 1
            if is_depthwise and planes.is_cpu and dilation == (1, 1):
                return _Depthwise.apply(planes, weight, bias, stride, padding)
        return func(*args, **kwargs or {})


class _Depthwise(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, planes: Tensor, weight: Tensor, bias: Tensor | None, stride: Any, padding: Any
    ) -> Tensor:
        ctx.save_for_backward(planes, weight)
        ctx.stride, ctx.padding, ctx.has_bias = stride, padding, bias is not None
        return F.conv2d(planes, weight, bias, stride, padding, groups=len(weight))

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (planes, weight), (gradient,) = ctx.saved_tensors, gradients
        gradient_rows = _channels_last(gradient)
        filters = np.ascontiguousarray(weight.detach()[:, 0].permute(1, 2, 0))
        of_planes, of_filters = _gradients(
            _channels_last(planes), filters, gradient_rows, ctx.stride, ctx.padding
        )
        return (
            torch.from_numpy(of_planes).permute(0, 3, 1, 2),
            torch.from_numpy(of_filters).permute(2, 0, 1)[:, None],
            torch.from_numpy(gradient_rows).sum(dim=(0, 1, 2)) if ctx.has_bias else None,
            None,
            None,
        )


def _channels_last(planes: Tensor) -> Array:
    return planes.detach().permute(0, 2, 3, 1).float().contiguous().numpy()


@numba.njit(cache=True, fastmath=True)
def _gradients(
    planes: Array,
    filters: Array,
    gradient: Array,
    stride: tuple[int, int],
    padding: tuple[int, int],
) -> tuple[Array, Array]:
    """With channels last, so that the innermost loops are vectorised."""
    of_planes, of_filters = np.zeros_like(planes), np.zeros_like(filters)
    for item, row, down in np.ndindex(len(gradient), gradient.shape[1], len(filters)):
        y = row * stride[0] + down - padding[0]
        if not 0 <= y < planes.shape[1]:
            continue
        for column, across in np.ndindex(gradient.shape[2], filters.shape[1]):
            x = column * stride[1] + across - padding[1]
            if 0 <= x < planes.shape[2]:
                for channel in range(planes.shape[3]):
                    slope = gradient[item, row, column, channel]
                    of_planes[item, y, x, channel] += slope * filters[down, across, channel]
                    of_filters[down, across, channel] += slope * planes[item, y, x, channel]
    return of_planes, of_filters
