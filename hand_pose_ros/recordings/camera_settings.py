"""How a camera delivers its images: the source of the ROS parameters, options and presets."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from hand_pose_ros.geometry.rig import MAX_BASELINE, MIN_BASELINE

Layout = Literal["separate", "side_by_side", "interleaved"]

FIXED_AT_START = frozenset({"left_topic", "right_topic", "layout"})
"""The settings that a running feed cannot take up."""


class CameraSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    left_topic: str = Field(default="", description="The left, or only, image topic.")
    right_topic: str = Field(default="", description="The right image topic.")
    layout: Layout = Field(
        default="separate",
        description="One image for each eye, or both in one: as halves or as alternate pixels.",
    )
    mirrored: bool = Field(
        default=False,
        description="The images are flipped left to right. They are flipped back, "
        "and the calibration must be that of the unflipped images.",
    )
    rectified: bool | None = Field(
        default=None,
        description="Whether the images are rectified. "
        "Unsaid, files are raw and a topic goes by its name.",
    )
    sync_slop: float = Field(
        default=0.02,
        ge=0.0,
        le=1.0,
        description="The most seconds by which the stamps of a left and a right image may differ.",
    )
    calibration: tuple[Path, ...] = Field(
        default=(),
        max_length=2,
        description="Calibration files in place of the input's own: left then right, "
        "or one that holds both.",
    )
    baseline: float = Field(
        default=0.0,
        ge=0.0,
        le=MAX_BASELINE,
        description="Metres between the eyes, in place of the calibration's; 0 keeps that.",
    )
    right_frame: str = Field(
        default="",
        description="The right camera's optical frame, for a baseline from TF, "
        "if its messages name another.",
    )

    @field_validator("calibration", mode="before")
    @classmethod
    def _paths(cls, files: object) -> object:
        """Also one bare path, and the `file://` form in which drivers take theirs."""
        files = [files] if isinstance(files, str | Path) else files
        if not isinstance(files, list | tuple):
            return files
        return [str(file).removeprefix("file://") for file in files if file]

    @field_validator("baseline")
    @classmethod
    def _zero_or_usable(cls, baseline: float) -> float:
        if 0 < baseline < MIN_BASELINE:
            raise ValueError(f"must be 0 or at least {MIN_BASELINE} m, got {baseline}")
        return baseline
