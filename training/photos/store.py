"""Model-labelled hands and backgrounds, as they lie in the user's cache."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import Camera, Rig, Side
from hand_pose_ros.geometry.arrays import Array, Image, homogeneous
from hand_pose_ros.geometry.skeleton import TYPICAL_HAND_LENGTH
from hand_pose_ros.networks.files import cache_folder, replacing
from training.photos.sources import SOURCES, Source
from training.samples import LabelledHand, Sample


@dataclass(frozen=True, kw_only=True, eq=False)
class Photo:
    """A square window around one hand, with the teacher's labels. Other hands have none."""

    source: str
    name: str
    """The original photo's, which its hands share."""
    jpeg: bytes
    pixels: Array
    """(21, 2) in the window."""
    depths: Array
    """(21,) beyond the joints' mean, in the window's pixels."""
    joints: Array
    """(21, 3) metres from the hand's middle, along the window's axes."""
    side: Side
    """As the photo shows it, mirrored or not."""
    length: float
    """The hand's length in pixels, were it flat and facing the camera."""

    def image(self) -> Image:
        return decode_jpeg(self.jpeg)

    def sample(self, *, distance: float = 0.5) -> Sample:
        """A hand of typical length, `distance` metres from a camera that is assumed to fit.

        The joints project exactly onto the pixels; their depths are the teacher's guess.
        """
        image = self.image()
        size, focal = len(image), self.length * distance / TYPICAL_HAND_LENGTH
        centre = (size - 1) / 2
        camera = Camera(
            width=size, height=size, fx=focal, fy=focal, cx=centre, cy=centre, calibrated=False
        )
        depths = distance + self.depths[:, None] * TYPICAL_HAND_LENGTH / self.length
        joints = homogeneous((self.pixels - centre) / focal) * depths
        hand = LabelledHand(pixels=self.pixels, side=self.side, joints=joints)
        return Sample(images=(image,), rig=Rig.mono(camera), hands=(hand,))


def decode_jpeg(data: bytes) -> Image:
    image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)
    if image is None:
        raise InputError(f"expected a JPEG file, got data that starts with {data[:20]!r}")
    return image


def load_photos(use: Literal["training", "held_out"] = "training") -> list[Photo]:
    """Every labelled hand of the sources that have this use."""
    return [photo for source in SOURCES if source.use == use for photo in read_labels(source)]


def balanced_chances(photos: Sequence[Photo]) -> list[float]:
    """Each source counts alike, or the largest and plainest would crowd out the others."""
    sizes = Counter(photo.source for photo in photos)
    return [1 / (len(sizes) * sizes[photo.source]) for photo in photos]


def background_paths() -> list[Path]:
    """Photos without hands; none until `python -m training photos` has run."""
    return sorted(backgrounds_folder().glob("*.jpg"))


def crowd_paths() -> list[Path]:
    """Photos of people, hands and all, to stand behind a hand that is already framed."""
    return sorted(crowds_folder().glob("*.jpg"))


def crowds_folder() -> Path:
    return cache_folder() / "photos" / "crowds"


def backgrounds_folder() -> Path:
    return cache_folder() / "photos" / "backgrounds"


def labels_path(source: Source) -> Path:
    return cache_folder() / "photos" / "hands" / f"{source.name}-{source.commit[:8]}.npz"


def write_labels(path: Path, photos: Sequence[Photo]) -> None:
    with replacing(path) as scratch:
        np.savez_compressed(
            scratch,
            jpegs=np.frombuffer(b"".join(photo.jpeg for photo in photos), np.uint8),
            sizes=[len(photo.jpeg) for photo in photos],
            names=[photo.name for photo in photos],
            pixels=np.array([photo.pixels for photo in photos], np.float32),
            depths=np.array([photo.depths for photo in photos], np.float32),
            joints=np.array([photo.joints for photo in photos], np.float32),
            sides=[photo.side.value for photo in photos],
            lengths=[photo.length for photo in photos],
        )


def read_labels(source: Source) -> list[Photo]:
    path = labels_path(source)
    if not path.exists():
        raise InputError(
            f"this needs real photos, and {path} is missing; run `python -m training photos`"
        )
    with np.load(path, allow_pickle=False) as file:
        arrays = dict(file)
    ends = np.cumsum(arrays["sizes"])
    return [
        Photo(
            source=source.name,
            name=str(arrays["names"][row]),
            jpeg=arrays["jpegs"][end - arrays["sizes"][row] : end].tobytes(),
            pixels=arrays["pixels"][row].astype(np.float64),
            depths=arrays["depths"][row].astype(np.float64),
            joints=arrays["joints"][row].astype(np.float64),
            side=Side(arrays["sides"][row]),
            length=float(arrays["lengths"][row]),
        )
        for row, end in enumerate(ends)
    ]
