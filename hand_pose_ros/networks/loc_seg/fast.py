"""The LocSeg that ships.

As in the paper, it segments hands in order to place them. Here the segmentation stands on a palm
detector that began as a pretrained one, and corrects its scores and boxes.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from hand_pose_ros.networks.layers import rgb_planes
from hand_pose_ros.networks.loc_seg.inputs import FAST_SIZE
from hand_pose_ros.networks.palm_net import PalmNet

MASK_STRIDE = 4

_COARSE_WIDTH, _FINE_WIDTH = 96, 48
_ANCHOR_VALUES = 19
"""Eighteen offsets and a logit."""
_OFFSET_UNIT, _LOGIT_UNIT = 8.0, 2.0


class FastLocSeg(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.trunk, self.head = PalmNet("lite"), _Head()

    def example_inputs(self, batch: int) -> tuple[Tensor, ...]:
        return (torch.zeros(batch, *FAST_SIZE[::-1], 3, dtype=torch.uint8),)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each anchor's offsets and logit, as `decode_palms` takes them, and the mask's logits."""
        return self.corrected(*self.trunk.features(rgb_planes(images)))

    def corrected(
        self, fine: Tensor, coarse: Tensor, offsets: Tensor, logits: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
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


def _normalised_conv(inputs: int, outputs: int, size: int = 3) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, padding=size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))
