"""The `paper` 4CHNet's 3D stage: from heatmaps to a canonical pose and its rotation."""

from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from hand_pose_ros.networks.pose_machines import activated


class Pose(NamedTuple):
    canonical: Tensor
    rotation: Tensor

    def relative(self) -> Tensor:
        """Equation 3."""
        return self.canonical @ self.rotation.transpose(1, 2)


class PoseLayer(nn.Module):
    """The last layers, in f32 because bf16 is too coarse for a rotation."""

    def __init__(self, shape_width: int, view_width: int, joints: int) -> None:
        super().__init__()
        self.points = nn.Linear(shape_width, 3 * joints)
        self.turn = nn.Linear(view_width, 3)
        for layer in (self.points, self.turn):
            nn.init.normal_(layer.weight, std=0.001)
            nn.init.zeros_(layer.bias)

    def forward(self, shape: Tensor, view: Tensor) -> Pose:
        with torch.autocast(shape.device.type, enabled=False):
            points = self.points(shape.float()).unflatten(1, (-1, 3))
            return Pose(points, rotation_matrices(self.turn(view.float())))


class Lifter(nn.Module):
    """One stream for the canonical points and one for the viewpoint."""

    def __init__(self, joints: int, *, cells: int, narrowing: int) -> None:
        super().__init__()

        def stream(channels: list[int], neurons: list[int], dropout: float) -> nn.Sequential:
            channels, neurons = ([size // narrowing for size in row] for row in (channels, neurons))
            layers = nn.Sequential()
            for inputs, outputs in pairwise([joints, *channels]):
                layers.append(activated(nn.Conv2d(inputs, outputs, 3, padding=1)))
                layers.append(activated(nn.Conv2d(outputs, outputs, 3, stride=2, padding=1)))
            layers.append(nn.Flatten())
            for inputs, outputs in pairwise([channels[-1] * (cells // 8) ** 2, *neurons]):
                layers.extend([activated(nn.Linear(inputs, outputs)), nn.Dropout(dropout)])
            return layers

        self.shape = stream([32, 64, 128], [512, 512], 0.2)
        self.view = stream([64, 128, 256], [256, 128], 0.25)
        self.widths = (512 // narrowing, 128 // narrowing)
        self.pose = PoseLayer(*self.widths, joints)

    def forward(self, heatmaps: Tensor) -> tuple[Pose, Tensor, Tensor]:
        """The pose, and both streams' last features."""
        shape, view = self.shape(heatmaps), self.view(heatmaps)
        return self.pose(shape, view), shape, view


def rotation_matrices(vectors: Tensor) -> Tensor:
    """Rodrigues' formula, for (n, 3) axes as long as their angles."""
    angles = (vectors.square().sum(dim=1, keepdim=True) + 1e-8).sqrt()
    x, y, z = (vectors / angles).unbind(1)
    zero = torch.zeros_like(x)
    skew = torch.stack([zero, -z, y, z, zero, -x, -y, x, zero], dim=1).view(-1, 3, 3)
    sine, cosine = angles.sin()[..., None], angles.cos()[..., None]
    return torch.eye(3, device=vectors.device) + sine * skew + (1 - cosine) * skew @ skew
