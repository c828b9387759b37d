"""Calibrations as drivers and files give them, and the rigs that they describe."""

from hand_pose_ros.geometry.calibration.export import camera_infos, write_calibration
from hand_pose_ros.geometry.calibration.files import read_calibration
from hand_pose_ros.geometry.calibration.info import CameraInfo, Placement
from hand_pose_ros.geometry.calibration.rigs import (
    rectified_by_name,
    rig_from_infos,
    states_baseline,
)

__all__ = [
    "CameraInfo",
    "Placement",
    "camera_infos",
    "read_calibration",
    "rectified_by_name",
    "rig_from_infos",
    "states_baseline",
    "write_calibration",
]
