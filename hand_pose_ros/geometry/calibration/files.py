"""Calibration files, as `camera_calibration`, `ros2 topic echo`, OpenCV and Kalibr write them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from hand_pose_ros.errors import CalibrationError
from hand_pose_ros.geometry.calibration.documents import Fields, load_documents
from hand_pose_ros.geometry.calibration.info import CameraInfo, Numbers, Placement, flat
from hand_pose_ros.geometry.calibration.intrinsics import rotation

_MATRIX = ("camera_matrix", "K", "M", "mtx")
_DISTORTION = ("distortion_coefficients", "distortion", "D", "dist_coeffs", "dist")
_RECTIFICATION = ("rectification_matrix", "rectification", "R")
_PROJECTION = ("projection_matrix", "projection", "P")
_EYE_SUFFIXES = (("1", "_left", "_l"), ("2", "_right", "_r"))
_COEFFICIENT_COUNTS = {0, 1, 2, 3, 4, 5, 8, 12, 14}
_KALIBR_MODELS = {"radtan": "plumb_bob", "equidistant": "equidistant", "none": "plumb_bob"}


def read_calibration(*paths: str | Path) -> tuple[CameraInfo, ...]:
    """The one or two cameras that the files describe, left first."""
    files = []
    for path in paths:
        with _blaming(path):
            files.append(load_documents(Path(path)))
            if not files[-1]:
                raise CalibrationError("it is empty")
    with _blaming(*paths):
        merged = Fields(*(doc for file in files for doc in file if isinstance(doc, dict)))
        # OpenCV's sample keeps a pair's intrinsics in one file and its extrinsics in another.
        infos = _opencv_pair(merged) if merged.find(*_of_eye(0, _MATRIX)) else []
    if not infos:
        for path, documents in zip(paths, files, strict=True):
            with _blaming(path):
                cameras = [info for document in documents for info in _cameras(Fields(document))]
            # `ros2 topic echo` prints the same message again and again.
            infos += dict.fromkeys(cameras)
    with _blaming(*paths):
        _check_pair(infos)
    return tuple(infos)


@contextmanager
def _blaming(*paths: str | Path) -> Iterator[None]:
    try:
        yield
    except CalibrationError as error:
        raise CalibrationError(f"{' and '.join(map(str, paths))}: {error}") from None


def _check_pair(infos: list[CameraInfo]) -> None:
    if len(infos) > 2:
        raise CalibrationError(
            f"expected one or two cameras, got {len(infos)}: keep the two in use"
        )
    # A pair calibrated the wrong way round and since exchanged has a positive Tx on the left.
    first, last = infos[0], infos[-1]
    if "right" in first.name.lower() and "left" in last.name.lower() and first.p[3] < last.p[3]:
        raise CalibrationError(
            f"the left camera must come first, got {first.name!r:.60} then {last.name!r:.60}"
        )


def _cameras(fields: Fields) -> list[CameraInfo]:
    if fields.find("cam0"):
        names = [name for name in ("cam0", "cam1", "cam2") if fields.find(name)]
        return [_kalibr_camera(fields.section(name), name) for name in names]
    if fields.find(*_MATRIX):
        return [_ros_camera(fields)]
    raise CalibrationError(
        "not a camera calibration: expected the key camera_matrix (camera_calibration, OpenCV), "
        "k (a CameraInfo message), M1 or K1 (an OpenCV pair) or cam0 (Kalibr)"
    )


def _ros_camera(fields: Fields) -> CameraInfo:
    info = _camera(fields, _MATRIX, _DISTORTION, _RECTIFICATION, _PROJECTION)
    roi = fields.section("roi")
    x, y, width, height = (roi.integers(n)[0] for n in ("x_offset", "y_offset", "width", "height"))
    return replace(
        info,
        binning=(fields.integers("binning_x")[0], fields.integers("binning_y")[0]),
        roi=(x, y, width, height),
        name=fields.text("camera_name") or fields.section("header").text("frame_id"),
    )


def _opencv_pair(fields: Fields) -> list[CameraInfo]:
    left, right = (
        _camera(fields, *(_of_eye(eye, names) for names in (_MATRIX, _DISTORTION, ["R"], ["P"])))
        for eye in (0, 1)
    )
    if left.has_projection and right.has_projection and not fields.find("T"):
        return [left, right]
    turn, shift = fields.numbers("R", count=9), fields.numbers("T", count=3)
    return [left, replace(right, placement=_placement(turn, shift, "R"))]


def _of_eye(eye: int, names: tuple[str, ...] | list[str]) -> tuple[str, ...]:
    return tuple(name + suffix for suffix in _EYE_SUFFIXES[eye] for name in names)


def _camera(
    fields: Fields,
    matrix: tuple[str, ...],
    distortion: tuple[str, ...],
    rectification: tuple[str, ...],
    projection: tuple[str, ...],
) -> CameraInfo:
    """Each argument lists the names that one matrix goes by."""
    k, d = fields.numbers(*matrix, count=9), fields.numbers(*distortion, count=_COEFFICIENT_COUNTS)
    width, height = _image_size(fields)
    info = CameraInfo(width=width, height=height, distortion_model=_model(fields, d), k=k, d=d)
    if fields.find(*projection):
        info = replace(info, p=fields.numbers(*projection, count=12))
    # R may be left out where nothing suggests that rectifying turns the camera.
    if fields.find(*rectification) or (info.has_projection and (any(d) or info.p[:3] != k[:3])):
        info = replace(info, r=fields.numbers(*rectification, count=9))
    return info


def _image_size(fields: Fields) -> tuple[int, ...]:
    if fields.find("image_size"):
        return fields.integers("image_size", count=2)
    return fields.integers("image_width", "width") + fields.integers("image_height", "height")


def _model(fields: Fields, d: Numbers) -> str:
    if model := fields.text("distortion_model"):
        return model
    if fields.integers("fisheye_model") == (1,):
        return "equidistant"
    if len(d) == 4 and any(d) and not fields.find("fisheye_model"):
        raise CalibrationError(
            "four distortion coefficients may be an ordinary lens's or a fisheye's: "
            "add `distortion_model: plumb_bob` or `distortion_model: equidistant`"
        )
    return "plumb_bob"


def _kalibr_camera(fields: Fields, name: str) -> CameraInfo:
    projection, model = fields.text("camera_model"), fields.text("distortion_model")
    if projection.lower() != "pinhole" or model.lower() not in _KALIBR_MODELS:
        raise CalibrationError(
            f"{name} must be a pinhole camera with radtan or equidistant distortion, "
            f"got {projection!r:.40} with {model!r:.40}"
        )
    fx, fy, cx, cy = fields.numbers("intrinsics", count=4)
    width, height = fields.integers("resolution", count=2)
    placement = None
    if name != "cam0":
        matrix = np.reshape(fields.numbers("T_cn_cnm1", count=16), (4, 4))
        if matrix[3].tolist() != [0, 0, 0, 1]:
            raise CalibrationError(f"T_cn_cnm1 must end [0, 0, 0, 1], got {matrix[3].tolist()}")
        placement = _placement(flat(matrix[:3, :3]), flat(matrix[:3, 3]), "T_cn_cnm1's corner")
    return CameraInfo(
        width=width,
        height=height,
        distortion_model=_KALIBR_MODELS[model.lower()],
        d=fields.numbers("distortion_coeffs", count={0, 4}),
        k=(fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0),
        placement=placement,
    )


def _placement(turn: Numbers, shift: Numbers, name: str) -> Placement:
    """From the transform that OpenCV and Kalibr state, of points from left to right."""
    left_from_right = rotation(turn, name).T
    with np.errstate(all="ignore"):  # a translation that is not finite is refused with the rig
        return Placement(flat(-left_from_right @ shift), flat(left_from_right))
