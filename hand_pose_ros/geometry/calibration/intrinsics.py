"""From one camera's info to the camera that took a given image."""

from dataclasses import replace

import numpy as np

from hand_pose_ros.errors import CalibrationError
from hand_pose_ros.geometry.arrays import Array, norm
from hand_pose_ros.geometry.calibration.info import CameraInfo, Numbers, Size
from hand_pose_ros.geometry.camera import Camera
from hand_pose_ros.geometry.lenses import Lens

NEGLIGIBLE_PIXELS = 0.25

_MAX_MAGNITUDE = 1e9
_FOCAL_LENGTHS = (0.05, 50.0)
"""In image widths: from wider than any fisheye to a field of one degree."""


def camera_from_info(info: CameraInfo, size: Size | None, *, rectified: bool | None) -> Camera:
    """The camera for images of `size`, or of the size that the info implies."""
    for name, values in zip("DKRP", (info.d, info.k, info.r, info.p), strict=True):
        if not all(abs(value) < _MAX_MAGNITUDE for value in values):
            raise CalibrationError(f"{name} must hold finite numbers below 1e9, got {list(values)}")
    if not (info.width and info.height):
        info = _with_size(info, size)
    if rectified is None and _rectifying_moves_pixels(info):
        raise CalibrationError(
            "raw and rectified images differ under this calibration, and the topic's name does "
            "not tell which these are: set `rectified` to true or false"
        )
    return _windowed(_rectified_camera(info) if rectified else _raw_camera(info), info, size)


def rotation(values: Numbers, name: str) -> Array:
    """The rotation that nine numbers give to within their printed digits; zeros mean none."""
    if not any(values):
        return np.eye(3)
    matrix = np.reshape(values, (3, 3))
    if not (
        np.abs(matrix).max() < 1.01
        and np.allclose(matrix @ matrix.T, np.eye(3), atol=5e-3)
        and np.linalg.det(matrix) > 0
    ):
        raise CalibrationError(f"{name} must be a rotation matrix, got {list(values)}")
    u, _, vt = np.linalg.svd(matrix)
    return u @ vt


def _raw_camera(info: CameraInfo) -> Camera:
    if info.k[0] == 0:
        if any(info.d):
            raise CalibrationError("raw images with distortion need K, and K[0] is 0")
        return _rectified_camera(info)
    camera = _pinhole(info, np.reshape(info.k, (3, 3)), "K")
    if not camera.contains(np.array([camera.cx, camera.cy])):
        raise CalibrationError(
            f"K's centre ({camera.cx:g}, {camera.cy:g}) must lie on the {info.width}x{info.height} "
            "image: was it calibrated at another size?"
        )
    return replace(camera, lens=_lens(info))


def _rectified_camera(info: CameraInfo) -> Camera:
    if info.has_projection:
        return _pinhole(info, np.reshape(info.p, (3, 4))[:, :3], "P")
    if any(info.d):
        raise CalibrationError(
            "rectified images need the projection matrix P, and it is missing or zero: "
            "use the raw images, or a calibration that holds P"
        )
    return _raw_camera(info)


def _pinhole(info: CameraInfo, matrix: Array, name: str) -> Camera:
    (fx, skew, cx), (below, fy, cy), last_row = matrix.tolist()
    if below or last_row != [0, 0, 1] or abs(skew) * info.height > 2 * abs(fy):
        hint = " (it looks transposed)" if last_row[0] and not cx else ""
        raise CalibrationError(
            f"{name} must start [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], got {matrix.tolist()}{hint}"
        )
    shortest, longest = (factor * info.width for factor in _FOCAL_LENGTHS)
    if not (shortest <= min(fx, fy) and max(fx, fy) <= longest):
        raise CalibrationError(
            f"{name}'s focal lengths must be in pixels, {shortest:g} to {longest:g} for an image "
            f"{info.width} wide, got {fx:g} and {fy:g}"
        )
    return Camera(width=info.width, height=info.height, fx=fx, fy=fy, cx=cx, cy=cy)


def _lens(info: CameraInfo) -> Lens:
    model = info.distortion_model.strip().lower()
    if model in {"equidistant", "fisheye"}:
        return Lens("equidistant", info.d)
    if model == "plumb_bob" and any(info.d[5:]):  # OpenCV's rational model under the usual name
        return Lens("rational_polynomial", info.d)
    if model in {"", "none"} and not any(info.d):
        return Lens()
    return Lens(model, info.d)


def _rectifying_moves_pixels(info: CameraInfo) -> bool:
    raw = _raw_camera(info)
    rectified = _rectified_camera(info) if info.has_projection else replace(raw, lens=Lens())
    steps = np.linspace(0.0, 1.0, 7)
    pixels = np.stack(np.meshgrid(steps * raw.width, steps * raw.height), axis=-1)
    moved = rectified.project(raw.rays(pixels) @ rotation(info.r, "R").T)
    return not (norm(moved - pixels) <= NEGLIGIBLE_PIXELS).all()


def _with_size(info: CameraInfo, size: Size | None) -> CameraInfo:
    """For a calibration that states no size: the image's, if the optical centre agrees."""
    if size is None:
        raise CalibrationError("the image size is missing: add image_width and image_height")
    centre = (info.k[2], info.k[5]) if info.k[0] else (info.p[2], info.p[6])
    if any(abs(c - length / 2) > 0.1 * length for c, length in zip(centre, size, strict=True)):
        raise CalibrationError(
            f"the image size is missing, and the centre ({centre[0]:g}, {centre[1]:g}) is far from "
            f"the middle of a {size[0]}x{size[1]} image: add image_width and image_height"
        )
    return replace(info, width=size[0], height=size[1])


def _windowed(camera: Camera, info: CameraInfo, size: Size | None) -> Camera:
    """The camera after the region of interest, binning and any resizing of the whole image."""
    (left, top), (width, height) = info.roi[:2], info.window
    if left + width > info.width or top + height > info.height:
        raise CalibrationError(
            f"the region of interest, {width}x{height} at ({left}, {top}), must lie within "
            f"the calibrated {info.width}x{info.height}"
        )
    expected = info.image_size
    size = size or expected
    is_whole = (width, height) == (info.width, info.height)
    if size == expected:
        scale_x, scale_y = (1 / max(binning, 1) for binning in info.binning)
    elif is_whole and abs(size[0] * height - size[1] * width) < max(width, height):
        scale_x, scale_y = size[0] / width, size[1] / height
    else:
        raise CalibrationError(
            f"the calibration is for {expected[0]}x{expected[1]} images, got {size[0]}x{size[1]}, "
            "which is not a resized copy: calibrate at this size, or set the camera to that one"
        )
    if (left, top, scale_x, scale_y) == (0, 0, 1, 1):
        return replace(camera, width=size[0], height=size[1])
    return replace(
        camera,
        width=size[0],
        height=size[1],
        fx=camera.fx * scale_x,
        fy=camera.fy * scale_y,
        cx=(camera.cx - left + 0.5) * scale_x - 0.5,
        cy=(camera.cy - top + 0.5) * scale_y - 0.5,
    )
