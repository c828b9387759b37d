"""Trains the published LocSeg by the paper's recipe."""

from collections.abc import Mapping
from itertools import batched
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from numpy.random import Generator
from pydantic import Field
from torch import Tensor, nn

from hand_pose_ros.geometry.arrays import Array, homogeneous, norm
from hand_pose_ros.networks.checkpoints import Identity
from hand_pose_ros.networks.loc_seg.inputs import PAPER_FILL, PAPER_SIZES, fitting, warped
from hand_pose_ros.networks.loc_seg.paper import PaperLocSeg
from hand_pose_ros.networks.loc_seg.regions import Region, hand_regions
from training.baselines.four_ch_net.data import Pool, held_pool, recorded_pictures
from training.baselines.four_ch_net.recipe import PublishedRecipe
from training.pictures.photos import real_pictures
from training.pictures.picture import HAND, UNKNOWN, Picture
from training.pictures.renders import rendered_pictures
from training.task import Batch, Task

_RATE_DROPS = (20 / 40, 30 / 40)
"""Shares of the run at which the paper divides the learning rate by ten."""


class PaperRecipe(PublishedRecipe):
    """The defaults are the paper's for OneHand10K."""

    steps: int = 40_000
    learning_rate: float = 1e-5
    photo_share: float = Field(default=0, ge=0, le=1, description="Real photos in each batch.")
    photos: Path | None = Field(
        default=None, description="A real data set with masks, not the model-labelled photos."
    )

    def load_photos(self) -> list[Pool[Picture]]:
        """Those to train on and those to test on."""
        if self.photos:
            return recorded_pictures(self.photos, None)
        return [
            held_pool("model-labelled photos", real_pictures("training")),
            held_pool("held-out photos", real_pictures("held_out")),
        ]


class PaperLocSegTask(Task[PaperRecipe]):
    identity = Identity("loc_seg", "paper")
    recipe_type = PaperRecipe
    criterion = "mask_error"

    def __init__(self, recipe: PaperRecipe) -> None:
        super().__init__(recipe)
        self.identity = Identity("loc_seg", recipe.configuration)
        if recipe.data:
            self.train, self.test = recorded_pictures(recipe.data, recipe.test_data)
        else:
            self.train = held_pool("our renders", rendered_pictures("train", recipe.renders))
            self.test = held_pool(
                "our renders", rendered_pictures("validation", recipe.test_frames)
            )
        self._photos = recipe.load_photos()[0] if recipe.photo_share else self.train

    def build_model(self) -> nn.Module:
        return PaperLocSeg(self.recipe.configuration)

    def schedule(self, progress: float) -> float:
        return 0.1 ** sum(progress >= drop for drop in _RATE_DROPS)

    def make_batch(self, rng: Generator) -> Mapping[str, Array]:
        are_real = rng.random(self.recipe.batch_size) < self.recipe.photo_share
        pictures = [(self._photos if is_real else self.train).draw(rng) for is_real in are_real]
        images, masks, _ = zip(*map(self.example, pictures), strict=True)
        return {"image": np.array(images), "mask": np.array(masks)}

    def loss(self, model: Any, batch: Batch) -> Mapping[str, Tensor]:
        (scores,) = model(batch["image"])
        return {"mask": F.cross_entropy(scores, batch["mask"].long(), ignore_index=UNKNOWN)}

    def validate(self, model: Any, device: torch.device) -> Mapping[str, float]:
        iou, located = self.measure(model, self.test, device)
        return {"mask_error": 1 - iou, "located": located}

    @torch.no_grad()
    def measure(self, model: Any, pool: Pool[Picture], device: torch.device) -> tuple[float, float]:
        """The IoU over known pixels, and how often the surest region frames one of the hands."""
        common, union, located = 0, 0, []
        for batch in batched(map(self.example, pool.spread(self.recipe.test_frames)), 8):
            (scores,) = model(torch.from_numpy(np.array([row[0] for row in batch])).to(device))
            for score, (_, mask, hands) in zip(scores.cpu().numpy(), batch, strict=True):
                found = (score[1] > score[0]) & (mask != UNKNOWN)
                common += (found & (mask == HAND)).sum()
                union += (found | (mask == HAND)).sum()
                if len(hands):
                    surest = hand_regions(score)[:1]
                    located.append(any(_frames(one, hand) for one in surest for hand in hands))
        return common / max(union, 1), sum(located) / max(len(located), 1)

    def example(self, picture: Picture) -> tuple[Array, Array, Array]:
        """Equation 12: the image, mask and joints, scaled and filled at the lower right."""
        size, mask = PAPER_SIZES[self.recipe.configuration], picture.mask()
        view = fitting(mask, size, centred=False)
        return (
            warped(picture.image(), view, size, fill=PAPER_FILL),
            cv2.warpAffine(mask, view, size, flags=cv2.INTER_NEAREST),
            homogeneous(picture.hands) @ view.T,
        )


def _frames(region: Region, hand: Array) -> bool:
    """Whether the region is within half the hand's size of it, and within twice its size."""
    known = hand[np.isfinite(hand).all(axis=1)]
    if not len(known):
        return False
    side, centre = np.ptp(known, axis=0).max(), (known.min(axis=0) + known.max(axis=0)) / 2
    return bool(norm(region.centre - centre) < side / 2 and side / 2 < region.side < 2 * side)


TASK = PaperLocSegTask
