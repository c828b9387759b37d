"""Keeps in a pretrained trunk what it has learnt from real hands, while it learns from ours."""

from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from training.pretrained.models import pretrained_model

_FRESH_WEIGHT = 0.05
"""The usual size of a new layer's weights."""


@cache
def teacher_on(name: str, device: torch.device) -> nn.Module:
    """One of the pretrained networks, frozen."""
    module = pretrained_model(name).load().requires_grad_(False)
    return module.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def relative_size(parameter: Tensor) -> float:
    """With normalisation folded into them, pretrained layers differ a hundredfold in size."""
    return float(parameter.square().mean().sqrt().clamp(0.005, 1)) / _FRESH_WEIGHT


def departure(features: Tensor, taught: Tensor) -> Tensor:
    """The squared distance from a teacher's features, as a share of their variance."""
    features, taught = features.float(), taught.float()
    if features.shape != taught.shape:
        taught = F.interpolate(taught, features.shape[2:], mode="bilinear")
    return F.mse_loss(features, taught) / taught.var(dim=0).mean()
