"""4CHNet as Dai et al. published it. docs/4chnet-paper.md lists what they left unsaid."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from hand_pose_ros.geometry.skeleton import JOINT_COUNT
from hand_pose_ros.networks.four_ch_net.lifting import Lifter, Pose, PoseLayer
from hand_pose_ros.networks.four_ch_net.paper_poses import INPUT_SIZES, OUTER_JOINTS, PALM_JOINTS
from hand_pose_ros.networks.pose_machines import POOL, Segmenter, convolutions, score_maps

_HAND_SUBSTAGES, _PART_SUBSTAGES = 5, 3
_JOINT_ORDER = np.argsort(PALM_JOINTS + OUTER_JOINTS).tolist()
"""From the palm's joints followed by the fingers' to the usual order."""


@dataclass(frozen=True, kw_only=True)
class _Sizes:
    trunk: tuple[int, ...]
    hidden: int
    substage: tuple[int, ...]
    kernel: int
    lifter_narrowing: int


_SIZES = {
    "paper": _Sizes(
        trunk=(64, 64, POOL, 128, 128, POOL, *[256] * 4, POOL, 512, 512, *[256] * 4, 128),
        hidden=512,
        substage=(128,) * 5,
        kernel=7,
        lifter_narrowing=1,
    ),
    "paper_narrow": _Sizes(
        trunk=(16, POOL, 16, 32, POOL, 32, 32, 32),
        hidden=32,
        substage=(32,),
        kernel=5,
        lifter_narrowing=4,
    ),
}


def map_cells(configuration: str) -> int:
    """Along each side of the mask and the heatmaps."""
    return INPUT_SIZES[configuration] >> _SIZES[configuration].trunk.count(POOL)


class Estimates(NamedTuple):
    """What each stage gives, by the part that it is about: `hand`, `palm` or `fingers`."""

    mask: Tensor | None
    heatmaps: dict[str, list[Tensor]]
    """One for each substage."""
    poses: dict[str, Pose]


class _Substages(nn.ModuleList):
    """Each gives heatmaps from the features and the heatmaps before."""

    def __init__(self, features: int, joints: int, sizes: _Sizes, *, count: int) -> None:
        super().__init__(
            convolutions(
                features + joints * (number > 0), sizes.substage, size=sizes.kernel
            ).extend(score_maps(sizes.substage[-1], sizes.substage[-1], joints))
            for number in range(count)
        )

    def forward(self, features: Tensor) -> list[Tensor]:
        heatmaps: list[Tensor] = []
        for substage in self:
            heatmaps.append(substage(torch.cat([features, *heatmaps[-1:]], dim=1)))
        return heatmaps


class PaperFourChNet(nn.Module):
    """The keywords take parts away, which gives the other rows of the paper's table 1."""

    pose_sigma: Tensor
    """(21, 2) held-out errors across and along the view, in crop sides."""

    def __init__(
        self,
        configuration: str = "paper",
        *,
        masked: bool = True,
        cascaded: bool = True,
        hierarchical: bool = True,
    ) -> None:
        super().__init__()
        sizes, self.size = _SIZES[configuration], INPUT_SIZES[configuration]
        self._masked, self._cascaded = masked, cascaded
        self.mask_stage = Segmenter(sizes.trunk, hidden=sizes.hidden)
        features = sizes.trunk[-1] + 2 * masked
        self.hand_stage = _Substages(features, JOINT_COUNT, sizes, count=_HAND_SUBSTAGES)
        parts = {"palm": len(PALM_JOINTS), "fingers": len(OUTER_JOINTS)} if hierarchical else {}
        self.part_stages = nn.ModuleDict(
            {
                part: _Substages(features + JOINT_COUNT, joints, sizes, count=_PART_SUBSTAGES)
                for part, joints in parts.items()
            }
        )
        lifters = {
            part: Lifter(joints, cells=map_cells(configuration), narrowing=sizes.lifter_narrowing)
            for part, joints in (parts or {"hand": JOINT_COUNT}).items()
        }
        self.lifters = nn.ModuleDict(lifters)
        self.fusion = None
        if hierarchical:
            first, second = lifters["palm"].widths
            self.fusion = PoseLayer(2 * first, 2 * second, JOINT_COUNT)
        self.joint_order = nn.Buffer(torch.tensor(_JOINT_ORDER), persistent=False)
        self.register_buffer("pose_sigma", torch.ones(JOINT_COUNT, 2))

    def example_inputs(self, batch: int) -> tuple[Tensor, ...]:
        return (torch.zeros(batch, self.size, self.size, 3, dtype=torch.uint8),)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The last heatmaps, the normalised pose, and the sigmas."""
        _, heatmaps, poses = self.estimate(crops)
        last = heatmaps["hand"][-1]
        if self.fusion:
            last = self._joined(heatmaps["palm"][-1], heatmaps["fingers"][-1])
        return last, poses["hand"].relative(), self.pose_sigma.expand(len(crops), -1, -1)

    def estimate(self, crops: Tensor) -> Estimates:
        features, mask = self.mask_stage.encode(crops), None
        if self._masked:
            mask = self.mask_stage.scores(features)
            features = torch.cat([features, mask.softmax(dim=1).to(features.dtype)], dim=1)
        heatmaps = {"hand": self.hand_stage(features)}
        whole_hand = torch.cat([features, heatmaps["hand"][-1]], dim=1)
        heatmaps |= {part: stage(whole_hand) for part, stage in self.part_stages.items()}

        poses, shapes, views = {}, [], []
        for part, lifter in self.lifters.items():
            last = heatmaps[part][-1]
            poses[part], shape, view = lifter(last if self._cascaded else last.detach())
            shapes.append(shape)
            views.append(view)
        if self.fusion:
            change, rotation = self.fusion(torch.cat(shapes, dim=1), torch.cat(views, dim=1))
            joined = self._joined(poses["palm"].canonical, poses["fingers"].canonical)
            poses["hand"] = Pose(joined + change, rotation)
        return Estimates(mask, heatmaps, poses)

    def _joined(self, palm: Tensor, fingers: Tensor) -> Tensor:
        return torch.cat([palm, fingers], dim=1).index_select(1, self.joint_order)
