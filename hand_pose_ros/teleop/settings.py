"""Teleoperation's settings: the source of the ROS parameters and their reference."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Axis = Literal["x", "y", "z", "roll", "pitch", "yaw"]


class TeleopSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    command: Literal["twist", "pose"] = Field(default="twist", description="What the arm is sent.")
    rate: float = Field(default=100.0, ge=50.0, le=500.0, description="Commands a second.")
    base_frame: str = Field(default="base_link", min_length=1, description="The commands' frame.")
    tool_frame: str = Field(default="tool0", min_length=1, description="The frame that is moved.")

    side: Literal["left", "right"] = Field(default="right", description="The hand that drives.")
    view: Literal["front", "head", "desk", "tf"] = Field(
        default="front", description="From where the camera sees the operator; tf asks TF."
    )
    operator_yaw: float = Field(
        default=0.0,
        ge=-6.3,
        le=6.3,
        description="Radians about base_frame's z from its x to where the operator faces. "
        "Not used when view is tf.",
    )
    scale: float = Field(
        default=1.0, gt=0.0, le=5.0, description="Metres of tool for each metre of wrist."
    )
    locked_axes: tuple[Axis, ...] = Field(
        default=(), description="Of base_frame's x, y, z, roll, pitch and yaw, those held still."
    )

    max_speed: float = Field(default=0.25, gt=0.0, le=2.0, description="The tool's, in m/s.")
    max_acceleration: float = Field(default=1.0, gt=0.0, le=20.0, description="In m/s².")
    max_angular_speed: float = Field(default=0.8, gt=0.0, le=6.0, description="In rad/s.")
    max_angular_acceleration: float = Field(default=4.0, gt=0.0, le=60.0, description="In rad/s².")
    workspace_min: tuple[float, ...] = Field(
        default=(-0.8, -0.8, 0.05),
        min_length=3,
        max_length=3,
        description="The low corner of the box that the tool stays in, in metres in base_frame.",
    )
    workspace_max: tuple[float, ...] = Field(
        default=(0.8, 0.8, 1.0), min_length=3, max_length=3, description="The box's high corner."
    )
    max_lead: float = Field(
        default=0.1, gt=0.0, le=1.0, description="Metres that a command may run ahead of the tool."
    )
    max_angular_lead: float = Field(default=0.6, gt=0.0, le=3.0, description="The same in radians.")
    gain: float = Field(
        default=6.0,
        gt=0.0,
        le=25.0,
        description="Speed for each unit of remaining distance, in 1/s. Lower it if the arm rings.",
    )

    min_hand_score: float = Field(
        default=0.7, ge=0.0, le=1.0, description="A hand that scores less is not followed."
    )
    max_sigma: float = Field(
        default=0.08,
        gt=0.0,
        le=0.5,
        description="A joint with a larger expected error, in metres, is not followed.",
    )
    max_hand_speed: float = Field(
        default=1.5, gt=0.0, le=10.0, description="A wrist that is faster, in m/s, is a glitch."
    )
    hand_timeout: float = Field(
        default=0.08, gt=0.0, le=1.0, description="Seconds without a new frame before a stop."
    )
    max_hand_age: float = Field(
        default=0.12, gt=0.0, le=1.0, description="Seconds after its stamp that a frame is stale."
    )
    tool_timeout: float = Field(
        default=0.15,
        gt=0.0,
        le=1.0,
        description="Seconds after its stamp or its arrival that a pose from TF is stale.",
    )
    deadman_timeout: float = Field(
        default=0.25, gt=0.0, le=1.0, description="Seconds without a heartbeat before a stop."
    )

    gripper_open: tuple[float, ...] = Field(
        default=(), description="The open gripper's position, one for each commanded joint."
    )
    gripper_closed: tuple[float, ...] = Field(default=(), description="The closed gripper's.")
    gripper_joint: str = Field(
        default="", description="The first of those joints' name in joint_states, if it is there."
    )
    gripper_speed: float = Field(default=2.0, gt=0.0, le=20.0, description="Strokes a second.")
    pinch_closed: float = Field(
        default=0.03, ge=0.0, le=0.2, description="Metres from thumb to index tip that mean closed."
    )
    pinch_open: float = Field(default=0.08, gt=0.0, le=0.2, description="Those that mean open.")

    finger_model: str = Field(default="", description="A robot hand's URDF or MJCF file.")
    fingertips: tuple[str, ...] = Field(
        default=(),
        max_length=5,
        description="The links, bodies or sites at its fingertips: thumb, index, and so on.",
    )
    finger_start: tuple[float, ...] = Field(
        default=(), description="Where its joints start, for a hand with no joint_states."
    )
    finger_speed: float = Field(
        default=1.5, gt=0.0, le=20.0, description="Whole ranges of a finger joint a second."
    )

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        low, high = self.workspace_min, self.workspace_max
        if any(a >= b for a, b in zip(low, high, strict=True)):
            raise ValueError(f"expected workspace_min below workspace_max, got {low} and {high}")
        if self.base_frame == self.tool_frame:
            raise ValueError(f"expected base_frame and tool_frame to differ, got {self.tool_frame}")
        opened, closed = self.gripper_open, self.gripper_closed
        if len(opened) != len(closed) or (opened and opened[0] == closed[0]):
            raise ValueError(
                "expected gripper_open and gripper_closed to be equally long and to differ in "
                f"their first joint, got {opened} and {closed}"
            )
        if self.pinch_closed >= self.pinch_open:
            raise ValueError(
                "expected pinch_closed below pinch_open, "
                f"got {self.pinch_closed} and {self.pinch_open}"
            )
        if len(self.fingertips) < 2 if self.finger_model else self.fingertips:
            raise ValueError(
                "expected a finger_model together with two to five fingertips, "
                f"got {self.finger_model!r} and {self.fingertips}"
            )
        return self
