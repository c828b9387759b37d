"""The layers of convolutional pose machines, from which Dai et al. build both their networks."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from hand_pose_ros.networks.layers import rgb_planes

POOL = 0
"""In a list of widths, a max pooling."""
_LEAK = 0.01


def activated(layer: nn.Conv2d | nn.Linear) -> nn.Sequential:
    assert layer.bias is not None
    nn.init.kaiming_normal_(layer.weight, _LEAK)
    nn.init.zeros_(layer.bias)
    return nn.Sequential(layer, nn.LeakyReLU(_LEAK, inplace=True))


def convolutions(inputs: int, widths: Sequence[int], *, size: int = 3) -> nn.Sequential:
    layers = nn.Sequential()
    for width in widths:
        if width == POOL:
            layers.append(nn.MaxPool2d(2))
        else:
            layers.append(activated(nn.Conv2d(inputs, width, size, padding=size // 2)))
            inputs = width
    return layers


def score_maps(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    scores = nn.Conv2d(hidden, outputs, 1)
    nn.init.normal_(scores.weight, std=0.01)
    assert scores.bias is not None
    nn.init.zeros_(scores.bias)
    return convolutions(inputs, [hidden], size=1).append(scores)


class Segmenter(nn.Module):
    """A shortened VGG-19, and scores for background and hand."""

    def __init__(self, widths: Sequence[int], *, hidden: int) -> None:
        super().__init__()
        self.features = convolutions(3, widths)
        self.scores = score_maps(widths[-1], hidden, 2)

    def encode(self, images: Tensor) -> Tensor:
        planes = rgb_planes(images) - 0.5
        return self.features(planes.contiguous(memory_format=torch.channels_last))
