"""LocSeg as Dai et al. published it. docs/4chnet-paper.md lists what they left unsaid."""

import torch
import torch.nn.functional as F
from torch import Tensor

from hand_pose_ros.networks.loc_seg.inputs import PAPER_SIZES
from hand_pose_ros.networks.pose_machines import POOL, Segmenter

_WIDTHS = (64, 64, POOL, 128, 128, POOL, *[256] * 4, POOL, *[512] * 5, 128)
_HIDDEN = 512
_NARROWING = {"paper": 1, "paper_narrow": 8}


class PaperLocSeg(Segmenter):
    def __init__(self, configuration: str = "paper") -> None:
        narrowing = _NARROWING[configuration]
        super().__init__([width // narrowing for width in _WIDTHS], hidden=_HIDDEN // narrowing)
        self.size = PAPER_SIZES[configuration]

    def example_inputs(self, batch: int) -> tuple[Tensor, ...]:
        return (torch.zeros(batch, *self.size, 3, dtype=torch.uint8),)

    def forward(self, images: Tensor) -> tuple[Tensor]:
        """Scores (n, 2, height, width) for background and hand."""
        scores = self.scores(self.encode(images)).float()
        return (F.interpolate(scores, self.size, mode="bilinear"),)
