"""The parameters of `teleop` and `sim`."""

from typing import Literal

from pydantic import BaseModel, Field

from hand_pose_ros.teleop import TeleopSettings


class TeleopNodeSettings(TeleopSettings):
    lockstep: bool = Field(
        default=False,
        description="Judge arrivals by /clock too, for a simulator slower than real time. "
        "Never with a real robot: when /clock pauses, no stop is sent.",
    )


class SimSettings(BaseModel):
    end_effector: Literal["gripper", "allegro"] = Field(
        default="gripper", description="The Panda's own gripper, or a right Allegro hand."
    )
    base_frame: str = Field(default="base_link", description="The arm's base.")
    tool_frame: str = Field(default="tool0", description="Between the fingers, or in the palm.")
    cube_frame: str = Field(default="cube", description="The cube's centre.")
    window: bool = Field(default=False, description="Show the scene in a window.")
    video: str = Field(default="", description="Film the scene, with hands/overlay, to this file.")
