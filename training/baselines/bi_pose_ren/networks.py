"""The four methods of the paper's table II."""

from collections.abc import Iterator
from itertools import batched, product
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn

from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.networks.bi_pose_ren.paper import (
    MAP_SIZE,
    WIDTHS,
    DenseStreams,
    LabelLayer,
    PaperBiPoseRen,
    Streams,
    WholeMapNet,
    convolution,
    fully_connected,
)
from hand_pose_ros.networks.bi_pose_ren.paper_crops import network_input
from hand_pose_ros.networks.checkpoints import load_weights

type Method = Literal["basic_cnn", "densenet_cnn", "densenet_ren", "bi_pose_ren"]

_TEST_BATCH = 16
_GRID_REGION = MAP_SIZE // 2
_GRID_CORNERS = list(product((0, _GRID_REGION // 2, _GRID_REGION), repeat=2))


def build(method: Method, configuration: str) -> nn.Module:
    width = WIDTHS[configuration]
    match method:
        case "basic_cnn":
            return WholeMapNet(BasicStreams(), width)
        case "densenet_cnn":
            return WholeMapNet(DenseStreams(), width)
        case "densenet_ren":
            return GridRegionNet(width)
        case "bi_pose_ren":
            return PaperBiPoseRen(configuration)


def load_method(method: Method, configuration: str, weights: Path) -> nn.Module:
    model = build(method, configuration)
    load_weights(model, weights)
    return model.eval()


def centred_inputs(pairs: Array, device: torch.device) -> Iterator[Tensor]:
    """Batches of the pairs as the paper tests them: the smallest crop, not moved."""
    for batch in batched(pairs["pictures"], _TEST_BATCH):
        yield torch.from_numpy(np.array([*map(network_input, batch)])).to(device)


class _ResidualStage(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.widen = convolution(inputs, outputs, 1)
        # The last ReLU comes after the sum.
        self.residual = convolution(outputs, outputs).append(convolution(outputs, outputs)[0])

    def forward(self, maps: Tensor) -> Tensor:
        maps = self.widen(maps)
        return nn.functional.max_pool2d(maps + self.residual(maps), 2).relu()


class BasicStreams(Streams):
    """The baseline of Wang et al.'s region ensemble network."""

    channels = 64

    def __init__(self) -> None:
        super().__init__(
            convolution(2, 16),
            convolution(16, 16),
            nn.MaxPool2d(2),
            _ResidualStage(16, 32),
            _ResidualStage(32, self.channels),
        )


class GridRegionNet(nn.Module):
    """DenseNet-REN: nine fixed regions, each with two layers of its own."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.streams = DenseStreams()
        region = 2 * _GRID_REGION**2 * self.streams.channels
        self.branches = nn.ModuleList(
            nn.Sequential(fully_connected(region, width), fully_connected(width, width))
            for _ in _GRID_CORNERS
        )
        self.labels = LabelLayer(len(self.branches) * width)

    def forward(self, inputs: Tensor) -> Tensor:
        maps = self.streams(inputs)
        features = [
            branch(maps.narrow(2, top, _GRID_REGION).narrow(3, left, _GRID_REGION).flatten(1))
            for branch, (top, left) in zip(self.branches, _GRID_CORNERS, strict=True)
        ]
        return self.labels(torch.cat(features, dim=1))
