"""Pieces that the pretrained networks share."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def rgb_planes(images: Tensor) -> Tensor:
    """(n, 3, height, width) RGB from 0 to 1, for (n, height, width, 3) BGR from 0 to 255."""
    return images.to(torch.float32).permute(0, 3, 1, 2).flip(1) / 255


class SameConv(nn.Conv2d):
    """A convolution padded as TensorFlow pads an even-sized image.

    With stride 2, output i is centred on input 2i + 1, where torch would centre it on 2i.
    """

    def __init__(
        self, inputs: int, outputs: int, kernel: int = 1, *, stride: int = 1, groups: int = 1
    ) -> None:
        padding = kernel // 2 if stride == 1 else 0
        super().__init__(inputs, outputs, kernel, stride, padding, groups=groups)
        self.margins = (kernel // 2 - 1, kernel // 2) * 2

    def forward(self, features: Tensor) -> Tensor:
        if self.stride[0] > 1:
            features = F.pad(features, self.margins)
        return super().forward(features)
