"""MediaPipe's hand landmark network: a slim EfficientNet-Lite trunk with four linear heads."""

import torch
from torch import Tensor, nn

from hand_pose_ros.networks.layers import SameConv, rgb_planes

WIDTHS = {"full": (16, 24, 40, 80, 112, 192), "lite": (16, 16, 24, 48, 64, 112)}
"""Channels after each of `LandmarkNet.stages`."""
STRIDES = (2, 4, 8, 16, 16, 32)
"""Input pixels to a feature after each of `LandmarkNet.stages`."""


class InvertedResidual(nn.Module):
    """Widen, filter each channel, narrow; beside a shortcut where the width stays the same."""

    def __init__(
        self, inputs: int, outputs: int, kernel: int, *, stride: int = 1, expansion: int = 6
    ) -> None:
        super().__init__()
        self.widen = _widen_and_filter(inputs, inputs * expansion, kernel, stride=stride)
        self.narrow = SameConv(inputs * expansion, outputs)
        self.has_shortcut = inputs == outputs
        self.pool = nn.MaxPool2d(stride) if stride > 1 else nn.Identity()

    def forward(self, features: Tensor) -> Tensor:
        result = self.narrow(self.widen(features))
        return result + self.pool(features) if self.has_shortcut else result


class LandmarkNet(nn.Module):
    """Takes a crop of one hand, fingers up. `stages[0]` takes `rgb_planes` of any even size."""

    def __init__(self, configuration: str) -> None:
        super().__init__()
        widths = WIDTHS[configuration]
        stem = nn.Sequential(
            SameConv(3, 24, 3, stride=2),
            nn.ReLU6(),
            SameConv(24, 24, 3, groups=24),
            nn.ReLU6(),
            SameConv(24, widths[0]),
        )
        self.stages = nn.Sequential(
            stem,
            _stage(*widths[0:2], kernel=3, stride=2, blocks=2, first_expansion=4),
            _stage(*widths[1:3], kernel=5, stride=2, blocks=2),
            _stage(*widths[2:4], kernel=3, stride=2, blocks=3),
            _stage(*widths[3:5], kernel=5, stride=1, blocks=3),
            _stage(*widths[4:6], kernel=5, stride=2, blocks=4),
        )
        features = widths[-1] * 6
        self.neck = _widen_and_filter(widths[-1], features, 3, stride=1)
        self.handedness = nn.Linear(features, 1)
        self.presence = nn.Linear(features, 1)
        self.image_joints = nn.Linear(features, 63)
        self.metric_joints = nn.Linear(features, 63)

    def example_inputs(self, batch: int) -> tuple[Tensor, ...]:
        return (torch.zeros(batch, 224, 224, 3, dtype=torch.uint8),)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Joints in pixels (n, 63), presence (n, 1), handedness (n, 1), joints in metres."""
        features = self.neck(self.stages(rgb_planes(crops))).mean(dim=(2, 3))
        return (
            self.image_joints(features),
            self.presence(features).sigmoid(),
            self.handedness(features).sigmoid(),
            self.metric_joints(features),
        )


def _widen_and_filter(inputs: int, wide: int, kernel: int, *, stride: int) -> nn.Sequential:
    return nn.Sequential(
        SameConv(inputs, wide),
        nn.ReLU6(),
        SameConv(wide, wide, kernel, stride=stride, groups=wide),
        nn.ReLU6(),
    )


def _stage(
    inputs: int, outputs: int, *, kernel: int, stride: int, blocks: int, first_expansion: int = 6
) -> nn.Sequential:
    return nn.Sequential(
        InvertedResidual(inputs, outputs, kernel, stride=stride, expansion=first_expansion),
        *(InvertedResidual(outputs, outputs, kernel) for _ in range(blocks - 1)),
    )
