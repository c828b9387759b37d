"""From a rig back to camera infos and `camera_calibration`'s files."""

from pathlib import Path

import numpy as np
import yaml

from hand_pose_ros.geometry.arrays import Array, norm
from hand_pose_ros.geometry.calibration.info import CameraInfo, Numbers, flat
from hand_pose_ros.geometry.calibration.rigs import EYE_NAMES
from hand_pose_ros.geometry.lenses import COEFFICIENT_COUNTS
from hand_pose_ros.geometry.rig import Eye, Rig


def camera_infos(rig: Rig) -> tuple[CameraInfo, ...]:
    """One info for each eye, which give this rig again when the images are taken as raw."""
    rectified_from_rig = _rectification(rig) if rig.is_stereo else np.eye(3)
    left = rig.eyes[0].camera
    shared = np.array([[left.fx, 0, left.cx], [0, left.fy, left.cy], [0, 0, 1]])
    return tuple(_info(eye, rectified_from_rig, shared) for eye in rig.eyes)


def write_calibration(rig: Rig, folder: str | Path) -> None:
    """Write `left.yaml`, and `right.yaml` for a pair, as `camera_calibration` does."""

    def matrix(rows: int, values: Numbers) -> dict[str, object]:
        return {"rows": rows, "cols": len(values) // rows, "data": list(values)}

    for name, info in zip(EYE_NAMES, camera_infos(rig), strict=False):
        document = {
            "image_width": info.width,
            "image_height": info.height,
            "camera_name": name,
            "camera_matrix": matrix(3, info.k),
            "distortion_model": info.distortion_model,
            "distortion_coefficients": matrix(1, info.d),
            "rectification_matrix": matrix(3, info.r),
            "projection_matrix": matrix(3, info.p),
        }
        text = yaml.safe_dump(document, sort_keys=False, default_flow_style=None, width=400)
        Path(folder, f"{name}.yaml").write_text(text)


def _rectification(rig: Rig) -> Array:
    """A frame with x, or y for a stacked pair, along the baseline and z between the eyes' axes."""
    right = rig.eyes[1]
    along = right.origin / rig.baseline
    across = np.cross(right.rig_from_eye[:, 2] + (0, 0, 1), along)
    across /= norm(across)
    forward = np.cross(along, across)
    if abs(along[1]) > abs(along[0]):
        return np.stack([-across * np.sign(along[1]), along * np.sign(along[1]), forward])
    return np.stack([along, across, forward])


def _info(eye: Eye, rectified_from_rig: Array, shared: Array) -> CameraInfo:
    camera, lens = eye.camera, eye.camera.lens
    width, height = int(camera.width), int(camera.height)
    if not camera.calibrated:
        return CameraInfo(width=width, height=height, d=(0.0,) * 5)
    count = COEFFICIENT_COUNTS[lens.model]
    offset = (rectified_from_rig @ eye.origin).round(15)
    return CameraInfo(
        width=width,
        height=height,
        distortion_model=lens.model,
        d=flat((*lens.coefficients, *[0.0] * count)[:count]),
        k=flat([camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1]),
        r=flat(rectified_from_rig @ eye.rig_from_eye + 0.0),
        p=flat(np.column_stack([shared, -shared @ offset]) + 0.0),
    )
