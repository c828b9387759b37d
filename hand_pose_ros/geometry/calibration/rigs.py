"""From the cameras' infos to a rig."""

import re
from collections.abc import Sequence

import numpy as np

from hand_pose_ros.errors import CalibrationError
from hand_pose_ros.geometry.arrays import Array, norm
from hand_pose_ros.geometry.calibration.info import CameraInfo, Placement, Size
from hand_pose_ros.geometry.calibration.intrinsics import camera_from_info, rotation
from hand_pose_ros.geometry.camera import Camera
from hand_pose_ros.geometry.rig import MAX_BASELINE, MIN_BASELINE, Rig

EYE_NAMES = ("left", "right")

_ALONG_AN_AXIS = np.cos(np.radians(5.0))


def rectified_by_name(topic: str) -> bool | None:
    """Whether a topic's name says that its images are rectified; None if it does not tell."""
    for part in reversed(topic.lower().split("/")):
        words = set(re.split(r"[^a-z]+", part))
        if words & {"rect", "rectified"}:  # before raw, for RealSense's image_rect_raw
            return True
        if words & {"raw", "unrectified"}:
            return False
    return None


def states_baseline(left: CameraInfo, right: CameraInfo) -> bool:
    """Whether the infos place the cameras without the help of TF."""
    return bool(right.placement or _offset_in_projections(left, right).any())


def rig_from_infos(
    infos: Sequence[CameraInfo],
    *,
    image_sizes: Sequence[Size] | None = None,
    rectified: bool | None,
    right_pose: Placement | None = None,
    baseline: float | None = None,
) -> Rig:
    """The rig of one or two cameras, in the optical frame of the left image, raw or rectified.

    `image_sizes` are each eye's width and height, by default those that the infos imply.
    `rectified=None` is refused where the answer would move a pixel. `right_pose`, from TF, counts
    only where P holds no baseline. `baseline` replaces the distance between the eyes, in metres.
    """
    if len(infos) not in {1, 2}:
        raise CalibrationError(f"expected one or two cameras, got {len(infos)}")
    sizes: Sequence[Size | None] = image_sizes or [None] * len(infos)
    if len(infos) == 1:
        (info,), size = infos, sizes[0]
        if info.is_calibrated:
            return Rig.mono(camera_from_info(info, size, rectified=rectified))
        return Rig.assumed(*(size or (info.width, info.height)))
    left, right = (_stereo_camera(eye, infos[eye], sizes[eye], rectified) for eye in (0, 1))
    origin, left_from_right = _extrinsics(infos, right_pose, rectified=bool(rectified))
    stated = float(norm(origin))
    origin = origin * (_length(stated, baseline) / stated)
    return Rig.stereo(left, right, right_origin=origin, left_from_right=left_from_right)


def _stereo_camera(eye: int, info: CameraInfo, size: Size | None, rectified: bool | None) -> Camera:
    try:
        if not info.is_calibrated:
            raise CalibrationError("it is not calibrated (K is zero, or a driver's sample)")
        return camera_from_info(info, size, rectified=rectified)
    except CalibrationError as error:
        raise CalibrationError(f"{EYE_NAMES[eye]} camera: {error}") from None


def _extrinsics(
    infos: Sequence[CameraInfo], right_pose: Placement | None, *, rectified: bool
) -> tuple[Array, Array]:
    """The right camera's origin and rotation in the left image's frame."""
    left, right = infos
    # Each takes its raw camera's frame to its rectified one, in which the pose is worked out.
    left_turn, right_turn = rotation(left.r, "the left R"), rotation(right.r, "the right R")
    origin, turn = _offset_in_projections(left, right), np.eye(3)
    placement = right.placement or right_pose
    if not origin.any() and placement:
        if not np.abs(placement.origin).max() < 1e9:
            raise CalibrationError(f"the translation must be finite, got {list(placement.origin)}")
        origin = left_turn @ placement.origin
        axis = np.abs(origin[:2]).argmax()
        has_rectification = not np.allclose([left_turn, right_turn], np.eye(3))
        if has_rectification and abs(origin[axis]) > _ALONG_AN_AXIS * norm(origin):
            # R is calibrated and TF is often only the drawing's, so take its length alone.
            origin = np.eye(3)[axis] * np.copysign(norm(origin), origin[axis])
        else:
            between = rotation(placement.left_from_right, "the rotation between the cameras")
            turn = left_turn @ between @ right_turn.T
    if norm(origin) < 1e-12:
        origin = np.array([1e-15, 0.0, 0.0])  # side by side, should `baseline` give a length
    if rectified:
        return origin, turn
    return left_turn.T @ origin, left_turn.T @ turn @ right_turn


def _offset_in_projections(left: CameraInfo, right: CameraInfo) -> Array:
    def centre(info: CameraInfo) -> Array:
        p = info.p
        if min(p[0], p[5]) < 1:
            return np.zeros(3)
        return np.array([-p[3] / p[0], -p[7] / p[5], 0.0])

    offset = centre(right) - centre(left)
    # Drivers disagree on Tx's sign and on which camera carries it; the right eye is on the right.
    return -offset if offset[0] < -abs(offset[1]) else offset


def _length(stated: float, baseline: float | None) -> float:
    if baseline:
        return baseline
    if stated < 1e-12:
        raise CalibrationError(
            "the pair has no baseline: Tx (P[3]) is the same for both cameras and nothing else "
            "places them. Calibrate them as a pair, publish TF between their frames, "
            "or set `baseline` in metres"
        )
    if stated > MAX_BASELINE:
        raise CalibrationError(
            f"the baseline is {stated:.6g} m, above the limit of {MAX_BASELINE:g} m: it was "
            "probably calibrated in millimetres or centimetres. Correct Tx or T, or set "
            f"`baseline` in metres ({stated / 1000:.6g} if it is in millimetres)"
        )
    if stated < MIN_BASELINE:
        raise CalibrationError(
            f"the baseline is {stated:.6g} m, below the limit of {MIN_BASELINE:g} m: Tx (P[3]) "
            "must be -fx times the baseline in metres. Correct it, or set `baseline`"
        )
    return stated
