"""The tracker's settings: the source of the ROS parameters, the options and their reference."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

FIXED_AT_START = frozenset({"device", "threads", "weights"})
"""The settings that a running tracker cannot take up."""


class TrackerSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    max_hands: int = Field(default=2, ge=1, le=8, description="The most hands to track at once.")
    min_score: float = Field(
        default=0.5, ge=0.05, le=0.99, description="A hand that scores less is not reported."
    )
    hand_length: float = Field(
        default=0.18,
        ge=0.1,
        le=0.26,
        description="Metres along the bones from wrist to middle fingertip. "
        "One camera's depth is proportional to it; a stereo pair measures it.",
    )
    smoothing: float = Field(
        default=1.0, ge=0.0, le=10.0, description="How strongly to filter; 0 turns the filter off."
    )
    refine: bool = Field(default=True, description="Refine stereo hands with Bi-Pose-REN.")
    device: Literal["auto", "cpu", "cuda"] = Field(
        default="auto", description="Where the networks run; auto takes CUDA when it is there."
    )
    threads: int = Field(default=2, ge=1, le=64, description="CPU threads for the networks.")
    weights: str = Field(
        default="",
        description="A checkpoint, or a folder of them, to use in place of the shipped ones.",
    )
