"""Image files, alone or in a folder."""

import re
from collections.abc import Generator
from pathlib import Path

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry.arrays import Image
from hand_pose_ros.recordings.images import decode_file_bytes
from hand_pose_ros.recordings.recording import DEFAULT_RATE, nominal_stamp_ns

# Phones' HEIC is listed so that it is refused by name and not passed over in silence.
IMAGE_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm"),
    *(".avif", ".heic"),
)


class PhotoReader:
    """Image files as the frames of a 30 Hz video."""

    rate = DEFAULT_RATE

    def __init__(self, path: Path) -> None:
        self.path = path
        self.files = images_in(path) if path.is_dir() else [path]
        if not self.files:
            raise InputError(f"{path} holds no images")
        self.count = len(self.files)

    def __iter__(self) -> Generator[tuple[int, Image]]:
        for index, file in enumerate(self.files):
            yield nominal_stamp_ns(index), read_image(file)


def read_image(path: Path) -> Image:
    """Grey or BGR, turned upright as its EXIF data says."""
    try:
        return decode_file_bytes(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"cannot decode {path}: {error}") from None


def images_in(folder: Path) -> list[Path]:
    """In name order, with `9.png` before `10.png`, and without hidden files."""
    files = (file for file in folder.iterdir() if file.suffix.lower() in IMAGE_SUFFIXES)
    return sorted((file for file in files if not file.name.startswith(".")), key=name_order)


def name_order(path: Path) -> tuple[list[int | str], str]:
    # A stem that is one decimal number is a time: 1.25 comes before 1.5.
    if seconds := re.fullmatch(r"([0-9]+)\.([0-9]+)", path.stem):
        return ["", int(seconds[1]), f".{seconds[2]}"], path.name
    parts = re.split(r"([0-9]+)", path.name.casefold())
    return [int(part) if position % 2 else part for position, part in enumerate(parts)], path.name
