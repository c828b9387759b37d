"""What the recipes of the published LocSeg and 4CHNet share."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from training.task import Recipe


class PublishedRecipe(Recipe):
    batch_size: int = 8
    weight_decay: float = 0.0
    max_gradient: float = 1e9  # the paper does not clip
    validate_every: int = 10_000
    narrow: bool = Field(default=False, description="A small network and input, for a CPU.")
    data: Path | None = Field(default=None, description="A data set or recording, not renders.")
    test_data: Path | None = Field(default=None, description="In place of a part of `data`.")
    renders: int = Field(default=41_258, ge=1, description="Renders to learn from; RHD's count.")
    test_frames: int = Field(default=3000, ge=1, description="The most frames to test on.")

    @property
    def configuration(self) -> str:
        return "paper_narrow" if self.narrow else "paper"

    @model_validator(mode="after")
    def _need_data_for_test_data(self) -> Self:
        if self.test_data and not self.data:
            raise ValueError("test_data needs data to train on")
        return self
