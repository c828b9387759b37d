"""From image messages and image files' bytes to 8-bit grey or BGR."""

import io
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
import PIL.Image
from rosbags.image.image import ENCODINGMAP, convert_color

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry.arrays import Array, Image

MAX_IMAGE_PIXELS = 80_000_000
"""Two 8K images side by side are 71 million."""
MAX_IMAGE_SIDE = 32_000
"""OpenCV samples images through 16-bit coordinates."""

# OpenCV's type names say nothing of colour; by its habit, three channels are BGR.
_ALIASES = {"8uc1": "mono8", "8uc3": "bgr8", "8uc4": "bgra8", "16uc1": "mono16", "16uc3": "bgr16"}
_PLANAR = {"nv12", "nv21"}
_FILE_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "PPM", "AVIF")


def decode_image(message: Any) -> Image:
    """The pixels of an `Image` or `CompressedImage`, from rclpy or rosbags.

    For mono8 and bgr8 they are a view of the message's data, with any padding left between rows.
    """
    return eight_bits([decode_samples(message)])[0]


def decode_file_bytes(data: bytes | Array) -> Image:
    """The pixels of a PNG, JPEG or the like, turned upright as its EXIF data says."""
    return eight_bits([_decode(data, 0)])[0]


def decode_samples(message: Any) -> Array:
    """Grey or BGR, in the message's own 8 or 16 bits."""
    if is_compressed(message):
        return _decode(message.data, cv2.IMREAD_IGNORE_ORIENTATION)
    encoding = message.encoding.lower()
    encoding = _ALIASES.get(encoding, encoding)
    if encoding not in ENCODINGMAP:
        raise InputError(
            f"the encoding must be one of {', '.join(ENCODINGMAP)}, got {message.encoding!r:.40}"
        )
    bits, _, sample_type, channels = ENCODINGMAP[encoding]
    samples = _samples(message, np.dtype(sample_type), channels, planar=encoding in _PLANAR)
    if encoding.startswith("mono"):
        return samples
    try:
        return convert_color(samples, encoding, f"bgr{bits}")
    except cv2.error:
        raise InputError(
            f"a {encoding} image cannot be {message.width}x{message.height}: "
            "its colour is shared between pairs of pixels"
        ) from None


def eight_bits(images: Sequence[Array]) -> tuple[Image, ...]:
    """The top eight of the bits in use: sensors of 10, 12 or 14 leave the highest ones empty.

    A pair's images go in together, so that one eye's glint does not make it the darker.
    """
    peaks = [int(image.max()) for image in images if image.dtype == np.uint16]
    bits = max([255, *peaks]).bit_length()
    shift = bits + bits % 2 - 8
    return tuple(
        image if image.dtype == np.uint8 else (image >> shift).astype(np.uint8) for image in images
    )


def byte_planes(message: Any) -> Array:
    """The bytes (height, width, 2) of an image with two to a pixel, whatever they stand for."""
    return _samples(message, np.dtype(np.uint8), 2)


def has_two_bytes_a_pixel(message: Any) -> bool:
    if is_compressed(message):
        return False
    return message.encoding.lower() in {"yuv422", "yuv422_yuy2", "yuyv", "uyvy", "8uc2"}


def is_compressed(message: Any) -> bool:
    return hasattr(message, "format")


def image_size(message: Any) -> tuple[int, int]:
    """Width and height, without decoding."""
    if is_compressed(message):
        return _stated_size(message.data)
    return check_size(int(message.width), int(message.height))


def check_size(width: int, height: int) -> tuple[int, int]:
    """The size again, if it is within the limits."""
    if min(width, height) < 1:
        raise InputError(f"the image is empty ({width}x{height})")
    if width * height > MAX_IMAGE_PIXELS or max(width, height) > MAX_IMAGE_SIDE:
        raise _too_large(f"{width}x{height}")
    return width, height


def _too_large(size: str) -> InputError:
    return InputError(
        f"an image may have {MAX_IMAGE_PIXELS:,} pixels and {MAX_IMAGE_SIDE:,} on a side, "
        f"got {size}"
    )


def _samples(message: Any, dtype: np.dtype, channels: int, *, planar: bool = False) -> Array:
    """A view of the data. rosbags-image has one too, but it takes no account of `step`."""
    width, height = image_size(message)
    data = np.frombuffer(message.data, np.uint8)
    rows, row_bytes = height * 3 // 2 if planar else height, width * channels * dtype.itemsize
    # Publishers that fill messages by hand get `step` wrong; the data's length is never wrong.
    step = row_bytes if data.size == rows * row_bytes else int(message.step)
    if step < row_bytes or not step * (rows - 1) + row_bytes <= data.size < step * (rows + 1):
        raise InputError(
            f"a {width}x{height} {message.encoding} image with step {message.step} needs "
            f"{rows * max(step, row_bytes)} bytes, got {data.size}"
        )
    samples: Array = np.ndarray(
        (rows, width, channels),
        dtype.newbyteorder(">" if message.is_bigendian else "<"),
        buffer=data,
        strides=(step, channels * dtype.itemsize, dtype.itemsize),
    )
    return np.require(samples[..., 0] if channels == 1 else samples, dtype, ["ALIGNED"])


def _stated_size(data: Any) -> tuple[int, int]:
    if not len(data):
        raise InputError("the image is empty (0 bytes)")
    try:
        size = PIL.Image.open(io.BytesIO(data), formats=_FILE_FORMATS).size
    except PIL.Image.DecompressionBombError:
        raise _too_large("more than twice as many") from None
    except Exception:  # each format's parser fails in ways of its own
        raise InputError("the image is damaged, or not a JPEG, PNG or the like") from None
    return check_size(*size)


def _decode(data: Any, flags: int) -> Image:
    # rosbags-image would decode first, and keep only the top byte of a 12-bit PNG.
    _stated_size(data)
    flags |= cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH
    try:
        image = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except cv2.error:
        image = None
    if image is None:
        raise InputError("the image is damaged or cut short")
    if image.dtype not in (np.uint8, np.uint16):
        raise InputError(f"an image must have 8 or 16 unsigned bits a sample, got {image.dtype}")
    return image
