"""MediaPipe's palm detector: a single-shot detector on a small feature pyramid."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from hand_pose_ros.networks.layers import SameConv, rgb_planes

_BLOCKS_PER_STAGE = {"full": 4, "lite": 3}


class BlazeBlock(nn.Module):
    """A separable convolution beside a shortcut that has no weights."""

    def __init__(self, inputs: int, outputs: int, *, stride: int = 1) -> None:
        super().__init__()
        self.depthwise = SameConv(inputs, inputs, 5, stride=stride, groups=inputs)
        self.pointwise = SameConv(inputs, outputs)
        self.activation = nn.PReLU(outputs)
        self.pool = nn.MaxPool2d(stride) if stride > 1 else nn.Identity()
        self.new_channels = outputs - inputs

    def forward(self, features: Tensor) -> Tensor:
        shortcut = self.pool(features)
        if self.new_channels:
            shortcut = F.pad(shortcut, (0, 0, 0, 0, 0, self.new_channels))
        return self.activation(shortcut + self.pointwise(self.depthwise(features)))


class PyramidLevel(nn.Module):
    """Merges coarse features into finer ones, and scores the anchors there."""

    def __init__(self, coarse: int, fine: int, *, anchors: int) -> None:
        super().__init__()
        self.enlarge = nn.Sequential(
            nn.Upsample(scale_factor=2, mode="bilinear"), SameConv(coarse, fine), nn.PReLU(fine)
        )
        self.blocks = nn.Sequential(BlazeBlock(fine, fine), BlazeBlock(fine, fine))
        self.logits = SameConv(fine, anchors)
        self.offsets = SameConv(fine, anchors * 18)

    def forward(self, coarse: Tensor, fine: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        features = self.blocks(fine + self.enlarge(coarse))
        offsets = self.offsets(features).permute(0, 2, 3, 1).reshape(len(fine), -1, 18)
        return features, offsets, self.logits(features).permute(0, 2, 3, 1).flatten(1)


class PalmNet(nn.Module):
    """`stages` have strides 2, 4, 8, 16 and 32, and 32, 64, 128, 256 and 256 channels."""

    def __init__(self, configuration: str) -> None:
        super().__init__()

        def stage(entry: nn.Module, width: int) -> nn.Sequential:
            count = _BLOCKS_PER_STAGE[configuration]
            return nn.Sequential(entry, *(BlazeBlock(width, width) for _ in range(count)))

        self.stages = nn.ModuleList(
            [
                stage(nn.Sequential(SameConv(3, 32, 5, stride=2), nn.PReLU(32)), 32),
                stage(BlazeBlock(32, 64, stride=2), 64),
                stage(BlazeBlock(64, 128, stride=2), 128),
                stage(BlazeBlock(128, 256, stride=2), 256),
                stage(BlazeBlock(256, 256, stride=2), 256),
            ]
        )
        self.large_palms = PyramidLevel(256, 256, anchors=6)
        self.small_palms = PyramidLevel(256, 128, anchors=2)

    def example_inputs(self, batch: int) -> tuple[Tensor, ...]:
        return (torch.zeros(batch, 192, 192, 3, dtype=torch.uint8),)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """For each of 2,016 anchors: a box's centre and size and seven points, and a logit."""
        _, _, offsets, logits = self.features(rgb_planes(images))
        return offsets, logits

    def features(self, planes: Tensor) -> tuple[Tensor, ...]:
        """Those at strides 8 and 16, then the offsets and logits."""
        levels = [planes]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        coarse, *large = self.large_palms(levels[-1], levels[-2])
        fine, *small = self.small_palms(coarse, levels[-3])
        pairs = [(levels[-3], fine), (levels[-2], coarse), *zip(small, large, strict=True)]
        return tuple(torch.cat(pair, dim=1) for pair in pairs)
