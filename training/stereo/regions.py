"""`cut_regions` for a whole batch in torch, since CPUs cannot cut as fast as a GPU learns."""

import torch
import torch.nn.functional as F
from torch import Tensor

from hand_pose_ros.networks.bi_pose_ren.regions import CROP_SIZE, REGION, equalised


def batch_regions(crops: Tensor, guides: Tensor) -> tuple[Tensor, Tensor]:
    """From crops (n, 2, size, size) and guides (n, 21, 3), as `cut_regions` gives for each."""
    columns, rows, disparities = guides.unbind(-1)
    eyes = [torch.stack([columns + half * disparities, rows], -1) for half in (0.5, -0.5)]
    ticks = torch.arange(REGION, device=guides.device) - (REGION - 1) / 2
    offsets = torch.stack(torch.meshgrid(ticks, ticks, indexing="xy"), dim=-1)
    pixels = torch.stack(eyes, dim=1)[..., None, None, :] + offsets
    regions = F.grid_sample(
        crops.flatten(0, 1)[:, None].float(),
        pixels.flatten(0, 1).flatten(1, 2) * (2 / (CROP_SIZE - 1)) - 1,
        padding_mode="border",
        align_corners=True,
    )
    return equalised(regions.view(pixels.shape[:-1])), guides - guides.mean(dim=1, keepdim=True)
