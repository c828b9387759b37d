"""Calibration files."""

from pathlib import Path

import yaml

from hand_pose_ros.errors import CalibrationError
from hand_pose_ros.geometry.calibration.info import CameraInfo, flat


def read_calibration(path: str | Path, *more: str | Path) -> tuple[CameraInfo, ...]:
    """The cameras that the files describe, left first."""
    return tuple(_read(Path(file)) for file in (path, *more))


def _read(path: Path) -> CameraInfo:
    try:
        document = yaml.safe_load(path.read_bytes())
        return CameraInfo(
            width=int(document["image_width"]),
            height=int(document["image_height"]),
            distortion_model=document["distortion_model"],
            d=flat(document["distortion_coefficients"]["data"]),
            k=flat(document["camera_matrix"]["data"]),
            r=flat(document["rectification_matrix"]["data"]),
            p=flat(document["projection_matrix"]["data"]),
        )
    except (OSError, yaml.YAMLError, KeyError, TypeError, ValueError) as error:
        raise CalibrationError(f"{path}: not a calibration: {error}") from None
