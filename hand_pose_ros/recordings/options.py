"""How to read a recording: the source of the command line's input options."""

from pydantic import Field

from hand_pose_ros.recordings.camera_settings import CameraSettings


class ReadOptions(CameraSettings):
    mono: bool = Field(default=False, description="Use the left eye alone.")
    photos: bool = Field(default=False, description="Treat the images as unrelated.")
