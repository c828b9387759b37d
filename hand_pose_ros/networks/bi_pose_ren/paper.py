"""Bi-Pose-REN as Wang et al. published it. docs/bi-pose-ren-paper.md lists what they left unsaid.

Inputs and labels are those of `paper_crops`.
"""

import torch
from torch import Tensor, nn

from hand_pose_ros.networks.bi_pose_ren.paper_crops import INPUT_SIZE, JOINTS

MAP_SIZE = INPUT_SIZE // 8
WIDTHS = {"paper": 2048, "paper_narrow": 128}
"""Neurons in each hidden fully connected layer, by configuration."""

_GROWTH = 24
_REGION_SIZE = 7
_TEST_ITERATIONS = 1


def convolution(inputs: int, outputs: int, size: int = 3) -> nn.Sequential:
    return nn.Sequential(_he(nn.Conv2d(inputs, outputs, size, padding=size // 2)), nn.ReLU(True))


def fully_connected(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(_he(nn.Linear(inputs, outputs)), nn.ReLU(), nn.Dropout(0.5))


def _he(layer: nn.Conv2d | nn.Linear) -> nn.Module:
    assert layer.bias is not None
    nn.init.kaiming_normal_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


class LabelLayer(nn.Linear):
    """The last layer: 18 numbers, in f32 because bf16's steps are a millimetre wide."""

    def __init__(self, inputs: int) -> None:
        super().__init__(inputs, 3 * len(JOINTS))
        nn.init.normal_(self.weight, std=0.001)

    def forward(self, features: Tensor) -> Tensor:
        with torch.autocast(features.device.type, enabled=False):
            return super().forward(features.float()).unflatten(1, (-1, 3))


class Streams(nn.Sequential):
    """Both eyes through the same layers, to feature maps (batch, eyes, rows, columns, channels)."""

    channels: int

    def forward(self, inputs: Tensor) -> Tensor:
        planes = (inputs.flatten(0, 1) / 255).contiguous(memory_format=torch.channels_last)
        return super().forward(planes).permute(0, 2, 3, 1).unflatten(0, (-1, 2))


class _DenseLayer(nn.Module):
    def __init__(self, inputs: int, growth: int) -> None:
        super().__init__()
        self.grow = convolution(inputs, growth)

    def forward(self, maps: Tensor) -> Tensor:
        return torch.cat([maps, self.grow(maps)], dim=1)


class DenseStreams(Streams):
    """Ten convolutions and no batch normalisation."""

    def __init__(self) -> None:
        channels = 16
        super().__init__(convolution(2, channels), convolution(channels, channels), nn.AvgPool2d(2))
        for block, growths in enumerate([(16, _GROWTH), (_GROWTH, _GROWTH), (_GROWTH, _GROWTH)]):
            if block:
                self.extend([convolution(channels, channels, 1), nn.AvgPool2d(2)])
            for growth in growths:
                self.append(_DenseLayer(channels, growth))
                channels += growth
        self.channels = channels


class WholeMapNet(nn.Module):
    """Regresses the pose from both eyes' whole maps. With `DenseStreams` it is DenseNet-CNN."""

    def __init__(self, streams: Streams, width: int) -> None:
        super().__init__()
        self.streams = streams
        self.hidden = nn.Sequential(
            fully_connected(2 * MAP_SIZE**2 * streams.channels, width),
            fully_connected(width, width),
        )
        self.labels = LabelLayer(width)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.labels(self.hidden(self.streams(inputs).flatten(1)))


class PoseGuidedNet(nn.Module):
    """Fuses the eyes at each joint, the wrist with each fingertip, and then the five fingers."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.streams = DenseStreams()
        region = 2 * _REGION_SIZE**2 * self.streams.channels
        self.joints = nn.ModuleList(fully_connected(region, width) for _ in JOINTS)
        self.fingers = nn.ModuleList(fully_connected(2 * width, width) for _ in JOINTS[1:])
        self.labels = LabelLayer(len(self.fingers) * width)

    def forward(self, inputs: Tensor, guide: Tensor, *, iterations: int = 1) -> list[Tensor]:
        """The labels after each iteration. The maps are computed once."""
        maps, poses = self.streams(inputs), [guide]
        for _ in range(iterations):
            regions = guided_regions(maps, poses[-1]).flatten(2).unbind(1)
            wrist, *tips = (layer(each) for layer, each in zip(self.joints, regions, strict=True))
            fingers = [
                layer(torch.cat([wrist, tip], dim=1))
                for layer, tip in zip(self.fingers, tips, strict=True)
            ]
            poses.append(self.labels(torch.cat(fingers, dim=1)))
        return poses[1:]


def guided_regions(maps: Tensor, guide: Tensor) -> Tensor:
    """(batch, joints, eyes, cells, channels) around each joint, moved inwards at a map's edge."""
    column, disparity, row = guide.unbind(-1)
    columns = torch.stack([column + disparity / 2, column - disparity / 2], dim=1)
    steps = torch.arange(_REGION_SIZE, device=maps.device)

    def cells(places: Tensor) -> Tensor:
        first = ((places + 0.5) * MAP_SIZE).floor() - _REGION_SIZE // 2
        return first.clamp(0, MAP_SIZE - _REGION_SIZE)[..., None] + steps

    wanted = cells(row)[:, None, :, :, None] * MAP_SIZE + cells(columns)[..., None, :]
    # A product with ones and zeros, whose gradient is far quicker than that of indexing.
    picks = wanted.flatten(2)[..., None] == torch.arange(MAP_SIZE**2, device=maps.device)
    regions = picks.to(maps.dtype) @ maps.flatten(2, 3)
    return regions.unflatten(2, (len(JOINTS), -1)).transpose(1, 2)


class PaperBiPoseRen(nn.Module):
    """The Init Net, which is a trained DenseNet-CNN, and the network that refines its pose."""

    label_sigma: Tensor
    """(6, 3) root mean square errors on held-out pairs, since the paper estimates none."""

    def __init__(self, configuration: str = "paper") -> None:
        super().__init__()
        self.init_net = WholeMapNet(DenseStreams(), WIDTHS[configuration])
        self.refiner = PoseGuidedNet(WIDTHS[configuration])
        self.register_buffer("label_sigma", torch.ones(len(JOINTS), 3))

    def example_inputs(self, batch: int) -> tuple[Tensor, ...]:
        return (torch.zeros(batch, 2, 2, INPUT_SIZE, INPUT_SIZE),)

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """The labels and their sigmas."""
        labels = self.refiner(inputs, self.init_net(inputs), iterations=_TEST_ITERATIONS)[-1]
        return labels, self.label_sigma.expand_as(labels)
