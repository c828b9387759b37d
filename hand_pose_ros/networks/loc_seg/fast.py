"""The LocSeg that ships.

As in the paper, it segments hands in order to place them. Here the segmentation stands on a frozen
palm detector that has learnt from real hands, and corrects its scores and boxes.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from hand_pose_ros.networks.layers import rgb_planes
from hand_pose_ros.networks.loc_seg.inputs import FAST_SIZE
from hand_pose_ros.networks.palm_net import PalmNet
from hand_pose_ros.networks.pretrained import pretrained_path
from hand_pose_ros.networks.tflite_weights import load_tflite_weights

MASK_STRIDE = 4

_COARSE_WIDTH, _FINE_WIDTH = 96, 48
_ANCHOR_VALUES = 19
"""Eighteen offsets and a logit."""
_OFFSET_UNIT, _LOGIT_UNIT = 8.0, 2.0
_SKIN_TINT = (1.0, 0.85, 0.75)
"""RGB. The trunk finds more hands in a grey image that has the hue of skin."""


class Trunk(PalmNet):
    """The pretrained palm detector, with its inner features laid open."""

    def __init__(self) -> None:
        super().__init__("lite")
        self.tint = nn.Buffer(torch.tensor(_SKIN_TINT)[:, None, None], persistent=False)

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:  # type: ignore[override]
        """Features at strides 8 and 16, then the detector's offsets and logits."""
        levels = [_tinted_if_grey(rgb_planes(images), self.tint)]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        coarse, *large = self.large_palms(levels[-1], levels[-2])
        fine, *small = self.small_palms(coarse, levels[-3])
        pairs = [(levels[-3], fine), (levels[-2], coarse), *zip(small, large, strict=True)]
        return tuple(torch.cat(pair, dim=1) for pair in pairs)


class FastLocSeg(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.trunk = Trunk()
        load_tflite_weights(self.trunk, pretrained_path("palm_detection_lite"))
        self.trunk.requires_grad_(False)
        self.head = _Head()

    def example_inputs(self, batch: int) -> tuple[Tensor, ...]:
        return (torch.zeros(batch, *FAST_SIZE[::-1], 3, dtype=torch.uint8),)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each anchor's offsets and logit, as `decode_palms` takes them, and the mask's logits."""
        fine, coarse, offsets, logits = self.trunk(images)
        corrections, mask = self.head(fine, coarse)
        return (
            offsets + _OFFSET_UNIT * corrections[..., 1:],
            logits + _LOGIT_UNIT * corrections[..., 0],
            mask,
        )


class _Head(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.coarse_in = _normalised_conv(512, _COARSE_WIDTH, 1)
        self.coarse = nn.ModuleList(
            _normalised_conv(_COARSE_WIDTH, _COARSE_WIDTH) for _ in range(2)
        )
        self.coarse_out = nn.Conv2d(_COARSE_WIDTH, 4 * _FINE_WIDTH, 1)
        self.fine_in = _normalised_conv(256, _FINE_WIDTH, 1)
        self.fine = _normalised_conv(_FINE_WIDTH, _FINE_WIDTH)
        self.mask = nn.Conv2d(_FINE_WIDTH, 4, 1)
        self.mask_in = nn.Conv2d(4, _FINE_WIDTH, 1)
        self.masked = _normalised_conv(_FINE_WIDTH, _FINE_WIDTH)
        self.masked_out = nn.Conv2d(_FINE_WIDTH, _COARSE_WIDTH, 2, stride=2)
        self.small_palms = nn.Conv2d(_FINE_WIDTH, 2 * _ANCHOR_VALUES, 1)
        self.large_palms = nn.Conv2d(_COARSE_WIDTH, 6 * _ANCHOR_VALUES, 1)
        # The corrections start at zero, so the untrained network is the detector.
        for parameter in (*self.small_palms.parameters(), *self.large_palms.parameters()):
            nn.init.zeros_(parameter)

    def forward(self, fine: Tensor, coarse: Tensor) -> tuple[Tensor, Tensor]:
        coarse = self.coarse_in(coarse)
        for layer in self.coarse:
            coarse = coarse + layer(F.relu(coarse))
        fine = self.fine_in(fine) + F.pixel_shuffle(self.coarse_out(F.relu(coarse)), 2)
        fine = fine + self.fine(F.relu(fine))
        mask = self.mask(F.relu(fine))

        fine = F.relu(fine + self.masked(F.relu(fine + self.mask_in(mask.sigmoid()))))
        levels = self.small_palms(fine), self.large_palms(F.relu(coarse + self.masked_out(fine)))
        rows = [
            level.permute(0, 2, 3, 1).reshape(len(fine), -1, _ANCHOR_VALUES) for level in levels
        ]
        return torch.cat(rows, dim=1), F.pixel_shuffle(mask, 2)[:, 0]


def _tinted_if_grey(planes: Tensor, tint: Tensor) -> Tensor:
    samples = planes[..., ::8, ::8]
    chroma = (samples[:, :1] - samples[:, 2:]).abs().mean(dim=(2, 3), keepdim=True)
    greyness = (1 - 100 * chroma).clamp(min=0)
    return planes * (1 + greyness * (tint - 1))


def _normalised_conv(inputs: int, outputs: int, size: int = 3) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, padding=size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))
