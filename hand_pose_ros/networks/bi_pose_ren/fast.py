"""The Bi-Pose-REN that ships.

As in the paper, two streams with shared weights look at regions around a guide pose, and the
regions are fused finger by finger. Here the regions are cut before the streams, each eye's at the
guide's own disparity, so that the network has only a small shift left to measure.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from hand_pose_ros.geometry.skeleton import BONES, JOINT_COUNT, MIDDLE_KNUCKLE
from hand_pose_ros.networks.bi_pose_ren.regions import REGION
from hand_pose_ros.networks.finger_fusion import FingerFusion

_CELLS = 8
_STREAM_WIDTH, _REGION_WIDTH = 16, 48
_GUIDE_FEATURES = 10
_PARENTS = [MIDDLE_KNUCKLE, *BONES[:, 0].tolist()]
_CHILDREN = [MIDDLE_KNUCKLE, *(joint + (joint % 4 > 0) for joint in range(1, JOINT_COUNT))]


class FastBiPoseRen(nn.Module):
    """Corrects a guide pose. All poses are stereo coordinates: column, row and disparity."""

    def __init__(self) -> None:
        super().__init__()
        self.stream = nn.Sequential(
            nn.Conv2d(1, _STREAM_WIDTH, 4, stride=2, padding=1),
            nn.ReLU(inplace=True),
            nn.Conv2d(_STREAM_WIDTH, _STREAM_WIDTH, 3, padding=1),
        )
        self.compare = nn.Conv2d(3 * _STREAM_WIDTH, _REGION_WIDTH, 3, stride=2, padding=1)
        self.joint_embedding = nn.Parameter(0.1 * torch.randn(JOINT_COUNT, _REGION_WIDTH))
        self.embed_guide = nn.Linear(_GUIDE_FEATURES, _REGION_WIDTH)
        self.embed_layout = nn.Linear(4, _REGION_WIDTH, bias=False)
        self.context = nn.ModuleList(
            nn.Conv2d(_REGION_WIDTH, _REGION_WIDTH, 3, padding=1) for _ in range(3)
        )
        self.vote = nn.Linear(_REGION_WIDTH, 5)
        self.fusion = FingerFusion(2 * _REGION_WIDTH + 3 + _GUIDE_FEATURES, width=128)
        self.neighbours = nn.Buffer(torch.tensor([_PARENTS, _CHILDREN]).T, persistent=False)
        nn.init.zeros_(self.vote.weight)
        nn.init.zeros_(self.vote.bias)

    def example_inputs(self, batch: int) -> tuple[Tensor, ...]:
        return (
            torch.zeros(batch, 2, JOINT_COUNT, REGION, REGION),
            torch.zeros(batch, JOINT_COUNT, 3),
            torch.ones(batch, 1),
        )

    def forward(self, regions: Tensor, guide: Tensor, parallax: Tensor) -> tuple[Tensor, ...]:
        """Take the outputs of `cut_regions`, stacked, and baseline over distance (n, 1).

        Returns the correction to the guide (n, 21, 3), the logarithms of its Laplace scales for
        position and disparity (n, 21, 2), and the correction that each region votes for alone.
        """
        geometry = _describe_guide(guide, guide[:, self.neighbours], parallax)
        eyes = regions.transpose(0, 1).reshape(-1, REGION, REGION, 1).permute(0, 3, 1, 2)
        left, right = self.stream(eyes).chunk(2)
        both, difference = left + right, left - right
        # The difference times the slope along the row is the correlation one step to the left
        # less that one step to the right: it is proportional to a small disparity.
        slope = F.pad(both[..., 2:] - both[..., :-2], (1, 1))
        cells = self.compare(torch.cat([F.relu(both), difference, difference * slope], dim=1))

        hints = (self.joint_embedding + self.embed_guide(geometry))[:, :, None, None]
        hints = hints + self.embed_layout(_bone_layout(geometry))
        cells = cells + hints.flatten(0, 1).permute(0, 3, 1, 2).to(cells.dtype)
        for layer in self.context:
            cells = cells + layer(F.relu(cells))

        cells = F.relu(cells).permute(0, 2, 3, 1).reshape(-1, _CELLS**2, _REGION_WIDTH)
        votes = self.vote(cells).float()
        attention = votes[..., 3:5].softmax(dim=1)
        positions = _ticks(_CELLS, REGION / _CELLS, guide).flatten(0, 1) + 2 * votes[..., :2]
        local = (torch.cat([positions, votes[..., 2:3]], dim=-1) * _for_each_axis(attention)).sum(1)
        local = local.view(-1, JOINT_COUNT, 3)
        summary = (attention.transpose(1, 2).to(cells.dtype) @ cells).view(
            len(guide), JOINT_COUNT, -1
        )

        fused = self.fusion(torch.cat([summary, local / 2, geometry], dim=-1)).float()
        trust = 1 + _for_each_axis(fused[..., :2])
        return trust * local + fused[..., 2:5], fused[..., 5:7], local


def _ticks(count: int, spacing: float, like: Tensor) -> Tensor:
    """(count, count, 2) columns and rows of a square grid around zero."""
    line = (torch.arange(count, device=like.device) - (count - 1) / 2) * spacing
    return torch.stack(torch.meshgrid(line, line, indexing="xy"), dim=-1)


def _for_each_axis(values: Tensor) -> Tensor:
    """From position and disparity to column, row and disparity."""
    return torch.cat([values[..., :1], values], dim=-1)


def _describe_guide(guide: Tensor, neighbours: Tensor, parallax: Tensor) -> Tensor:
    """(n, 21, 10): the bones to each joint's parent and child, their slant, and the parallax."""
    bones = neighbours - guide[:, :, None]
    disparities, parallax = bones[..., 2], parallax[:, None]
    return torch.cat(
        [
            bones[..., :2].flatten(2) / 16,
            disparities / 2,
            (disparities / parallax / 16).clamp(-3, 3),
            guide[..., 2:] / 4,
            (parallax.log() + 2).expand(-1, JOINT_COUNT, 1),
        ],
        dim=-1,
    )


def _bone_layout(geometry: Tensor) -> Tensor:
    """(n, 21, cells, cells, 4): each cell's place along and beside the joint's two bones."""
    bones = geometry[..., :4].view(-1, JOINT_COUNT, 1, 1, 2, 2)
    x, y = (bones * (bones.square().sum(dim=-1, keepdim=True) + 0.05).rsqrt()).unbind(-1)
    cells = _ticks(_CELLS, 4 / _CELLS, geometry)
    columns, rows = cells[..., :1], cells[..., 1:]
    return torch.cat([columns * x + rows * y, (rows * x - columns * y).abs()], dim=-1)
