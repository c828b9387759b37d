"""The 4CHNet that ships.

As in the paper, four stages follow each other: mask, 2D heatmaps, the split into palm and fingers,
and 3D. Here they stand on a trunk that began as a pretrained one, and correct its pose.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from hand_pose_ros.geometry.skeleton import JOINT_COUNT
from hand_pose_ros.networks.finger_fusion import FingerFusion
from hand_pose_ros.networks.four_ch_net import SIZE
from hand_pose_ros.networks.landmark_net import LandmarkNet
from hand_pose_ros.networks.layers import rgb_planes

UNIT = 8.0
"""Pixels. Poses and corrections are learnt in this unit, which is also a heatmap's cell."""
CELLS = SIZE // 8
_COARSE_WIDTH, _FINE_WIDTH, _EDGE_WIDTH, _GLOBAL_WIDTH = 64, 32, 16, 16
_POOLED_WIDTH = 1152


class Trunk(nn.Module):
    """Has the layers of the pretrained landmark network, and sees half as many pixels."""

    def __init__(self) -> None:
        super().__init__()
        layers = LandmarkNet("full")
        self.stages, self.neck = layers.stages, layers.neck
        self.pose = nn.Linear(_POOLED_WIDTH, 3 * JOINT_COUNT)
        self.beliefs = nn.Linear(_POOLED_WIDTH, 2)

    def forward(self, crops: Tensor) -> tuple[Tensor, ...]:
        """Features at strides 4, 8, 16 and over the whole crop; a pose; the logits of presence
        and of being a right hand.

        Poses are (n, 21, 3) columns, rows and depths in pixels, from the crop's middle.
        """
        levels = [rgb_planes(crops)]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        pooled = self.neck(levels[-1]).mean(dim=(2, 3))
        pose = UNIT * self.pose(pooled).float().view(-1, JOINT_COUNT, 3)
        return levels[2], levels[3], levels[5], pooled, pose, self.beliefs(pooled)


class FastFourChNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.trunk, self.stages = Trunk(), Stages()

    def example_inputs(self, batch: int) -> tuple[Tensor, ...]:
        return (torch.zeros(batch, SIZE, SIZE, 3, dtype=torch.uint8),)

    def forward(self, crops: Tensor) -> tuple[Tensor, ...]:
        """The pose, its Laplace scales' logarithms, presence and rightness, and mask logits."""
        *features, beliefs = self.trunk(crops)
        pose, log_scales, mask, *_ = self.stages(*features)
        return pose, log_scales, beliefs.sigmoid(), mask


class Stages(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.coarse_in = nn.Conv2d(112 + JOINT_COUNT, _COARSE_WIDTH, 1)
        self.coarse = nn.ModuleList(_conv(_COARSE_WIDTH, _COARSE_WIDTH) for _ in range(2))
        self.coarse_out = nn.Conv2d(_COARSE_WIDTH, 4 * _FINE_WIDTH, 1)
        self.fine_in = nn.Conv2d(40, _FINE_WIDTH, 1)
        self.edges_in = nn.Conv2d(24, _FINE_WIDTH, 2, stride=2)
        self.fine = _conv(_FINE_WIDTH, _FINE_WIDTH)
        self.mask_context = nn.Conv2d(_FINE_WIDTH, 4 * _EDGE_WIDTH, 1)
        self.mask_edges = nn.Conv2d(24, _EDGE_WIDTH, 1)
        self.mask = _conv(_EDGE_WIDTH, 1)
        self.mask_in = nn.Conv2d(1, _FINE_WIDTH, 2, stride=2)
        self.masked = _conv(_FINE_WIDTH, _FINE_WIDTH)
        self.heatmaps = nn.Linear(_FINE_WIDTH, 3 * JOINT_COUNT)
        self.whole_hand = nn.Linear(_POOLED_WIDTH, 128)
        self.hand_to_joints = nn.Linear(128, JOINT_COUNT * _GLOBAL_WIDTH)
        self.fusion = FingerFusion(_FINE_WIDTH + _GLOBAL_WIDTH + 6, width=128)
        self.first_log_scales = nn.Buffer(torch.tensor([1.5, 2.5]), persistent=False)
        nn.init.zeros_(self.heatmaps.weight)
        nn.init.zeros_(self.heatmaps.bias)

    def forward(
        self, edges: Tensor, fine: Tensor, coarse: Tensor, pooled: Tensor, pose: Tensor
    ) -> tuple[Tensor, ...]:
        """Takes the trunk's outputs. Gives the pose, its scales (n, 21, 2), the mask's logits
        at stride 4, the heatmaps' logits, and the 2D joints that they alone give.
        """
        cells = self._decode(edges, fine, coarse, pose)
        context = F.pixel_shuffle(self.mask_context(F.relu(cells)), 2)
        mask = self.mask(F.relu(context + self.mask_edges(edges / 4)))
        cells = cells + self.masked(F.relu(cells + self.mask_in(mask.sigmoid())))

        cells = F.relu(cells).flatten(2).transpose(1, 2)
        votes = self.heatmaps(cells).transpose(1, 2).float().unflatten(1, (3, JOINT_COUNT))
        columns, rows = cell_offsets(pose, CELLS)
        squares = columns.square() + rows.square()
        heatmaps = 2 * votes[:, 0] - 2.5 * (1 + squares).log()
        attention = heatmaps.softmax(dim=-1)
        moves = [columns + votes[:, 1], rows + votes[:, 2], squares.clamp(max=16) / 4]
        seen = torch.stack([(attention * move).sum(dim=-1) for move in moves], dim=-1)

        hand = F.silu(self.whole_hand(pooled))
        joints = [
            attention.to(cells.dtype) @ cells,
            self.hand_to_joints(hand).view(-1, JOINT_COUNT, _GLOBAL_WIDTH),
            seen,
            pose / (4 * UNIT),
        ]
        fused = self.fusion(torch.cat(joints, dim=-1)).float()
        trusted = F.pad(seen[..., :2] * fused[..., :2], (0, 1))
        return (
            pose + UNIT * (trusted + fused[..., 2:5]),
            fused[..., 5:7] + self.first_log_scales,
            mask[:, 0],
            heatmaps,
            pose[..., :2] + UNIT * seen[..., :2],
        )

    def _decode(self, edges: Tensor, fine: Tensor, coarse: Tensor, pose: Tensor) -> Tensor:
        """Features at stride 8 that know where the trunk puts each joint."""
        columns, rows = cell_offsets(pose, CELLS // 2)
        marks = (-(columns.square() + rows.square()) / 4).exp().unflatten(2, coarse.shape[2:])
        coarse = self.coarse_in(torch.cat([coarse / 4, 3 * marks], dim=1))
        for layer in self.coarse:
            coarse = coarse + layer(F.relu(coarse))
        cells = F.pixel_shuffle(self.coarse_out(F.relu(coarse)), 2)
        cells = cells + self.fine_in(fine / 4) + self.edges_in(edges / 4)
        return cells + self.fine(F.relu(cells))


def cell_offsets(pose: Tensor, cells: int) -> tuple[Tensor, Tensor]:
    """Columns and rows (n, 21, cells²) from each joint to each cell of a grid, in `UNIT`."""
    ticks = (torch.arange(cells, device=pose.device) - (cells - 1) / 2) * (SIZE / cells / UNIT)
    columns, rows = torch.meshgrid(ticks, ticks, indexing="xy")
    return columns.flatten() - pose[..., :1] / UNIT, rows.flatten() - pose[..., 1:2] / UNIT


def _conv(inputs: int, outputs: int) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 3, padding=1)
