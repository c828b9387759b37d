"""Camera settings out of ROS parameter files, which the presets in config/cameras are."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from hand_pose_ros.errors import InputError
from hand_pose_ros.recordings.camera_settings import CameraSettings
from hand_pose_ros.resources import CONFIG


def read_preset(name: str) -> dict[str, Any]:
    """Nothing for an empty name."""
    files = {file.stem: file for file in sorted((CONFIG / "cameras").glob("*.yaml"))}
    if name and name not in files:
        raise InputError(f"`camera` must be one of {', '.join(files)}, got '{name}'")
    return read_camera_parameters(files[name]) if name else {}


def read_camera_parameters(file: Path) -> dict[str, Any]:
    """The file's camera settings over those of the preset it names, whichever node they are for."""
    try:
        given = dict(_parameters(yaml.safe_load(file.read_bytes())))
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"cannot read the parameter file {file}: {error}") from None
    own = {name: value for name, value in given.items() if name in CameraSettings.model_fields}
    return read_preset(given.get("camera", "")) | own


def _parameters(document: Any) -> Iterator[tuple[str, Any]]:
    for key, value in document.items() if isinstance(document, dict) else ():
        if key == "ros__parameters" and isinstance(value, dict):
            yield from value.items()
        else:
            yield from _parameters(value)
