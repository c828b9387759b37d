"""The parameters that belong to the nodes themselves."""

from pydantic import BaseModel, ConfigDict, Field

from hand_pose_ros.messages import DEFAULT_TF_PREFIX

NODE_FIXED_AT_START = frozenset({"camera"})


class NodeSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    camera: str = Field(
        default="", description="A preset in config/cameras. Parameters that are given come first."
    )
    publish_tf: bool = Field(default=True, description="Publish the hands' frames on /tf.")
    tf_prefix: str = Field(
        default=DEFAULT_TF_PREFIX, description="What the names of the hands' frames begin with."
    )
    tf_all_joints: bool = Field(
        default=False, description="A frame for all 21 joints, not only wrist and fingertips."
    )
    view_frame: str = Field(
        default="",
        description="If named, a static frame at the camera, x forward and z up, for RViz.",
    )


class PlaySettings(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
    )

    bag: str = Field(description="A bag, a recording folder, a video file or a camera's number.")
    speed: float = Field(
        default=1.0, ge=0.01, le=1000.0, description="How many times faster than it was recorded."
    )
    loop: bool = Field(default=False, description="Start again at the end.")
    clock: bool = Field(default=False, description="Publish the recording's time on /clock.")
    lockstep: bool = Field(
        default=False,
        description="Wait for each frame's `hands` before the next, so that none is dropped. "
        "It overrides `as_recorded`.",
    )
    as_recorded: bool = Field(
        default=True,
        description="Publish a bag's camera messages unchanged, on their own topics. "
        "Otherwise, as for a folder: decoded, on left/image_raw and right/image_raw.",
    )
    require_stereo: bool = Field(default=False, description="Refuse a recording of one camera.")
    camera: str = Field(default="", description="A preset that says how to read a bag.")
    tracker_params_file: str = Field(
        default="", description="A tracker's parameter file, whose camera parameters say the same."
    )


PLAY_FIXED_AT_START = frozenset(PlaySettings.model_fields.keys() - {"speed", "loop"})
