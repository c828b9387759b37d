"""How to read a recording: the source of the command line's input options."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field


class ReadOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    mono: bool = Field(default=False, description="Use the left eye alone.")
    photos: bool = Field(default=False, description="Treat the images as unrelated.")
    calibration: tuple[Path, ...] = Field(
        default=(),
        max_length=2,
        description="Calibration files, left then right, in place of the input's own.",
    )
    rectified: bool | None = Field(
        default=None,
        description="Whether the images are rectified. "
        "Unsaid, files are raw and a topic goes by its name.",
    )
    left_topic: str = Field(default="", description="A bag's left, or only, image topic.")
    right_topic: str = Field(default="", description="A bag's right image topic.")
