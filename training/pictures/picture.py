"""A labelled picture, held compressed so that tens of thousands fit in memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from hand_pose_ros.geometry.arrays import Array, Image
from hand_pose_ros.geometry.skeleton import JOINT_COUNT
from hand_pose_ros.networks.files import replacing
from training.photos.store import decode_jpeg
from training.samples import Sample

LONG_SIDE = 320
BACKGROUND, HAND, UNKNOWN = 0, 1, 2
"""A mask's values."""

_JPEG_QUALITY = 80


@dataclass(frozen=True, kw_only=True, eq=False)
class Picture:
    jpeg: bytes
    mask_png: bytes
    hands: Array
    """(n, 21, 2) pixels. A hand that is not listed lies under `UNKNOWN`."""

    @classmethod
    def of(cls, image: Image, mask: Image, hands: Sequence[Array] | Array) -> Self:
        """The picture scaled to `LONG_SIDE`."""
        old = np.array(image.shape[1::-1])
        new = (old * LONG_SIDE / old.max()).round().clip(min=1).astype(int)
        image = cv2.resize(image, new.tolist(), interpolation=cv2.INTER_AREA)
        mask = cv2.resize(mask, new.tolist(), interpolation=cv2.INTER_NEAREST_EXACT)
        return cls(
            jpeg=cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[
                1
            ].tobytes(),
            mask_png=cv2.imencode(".png", mask)[1].tobytes(),
            hands=(np.reshape(hands, (-1, JOINT_COUNT, 2)) + 0.5) * new / old - 0.5,
        )

    @classmethod
    def of_sample(cls, sample: Sample) -> Self:
        """The left eye of a sample that has masks."""
        assert sample.masks
        mask = np.minimum(sample.masks[0], HAND)
        return cls.of(sample.images[0], mask, [hand.pixels for hand in sample.hands])

    @property
    def whole_hands(self) -> Array:
        """Those of `hands` whose joints all have a pixel."""
        return self.hands[np.isfinite(self.hands).all(axis=(1, 2))]

    def image(self) -> Image:
        return decode_jpeg(self.jpeg)

    def mask(self) -> Image:
        return np.asarray(
            cv2.imdecode(np.frombuffer(self.mask_png, np.uint8), cv2.IMREAD_UNCHANGED)
        )


def write_pictures(path: Path, pictures: Sequence[Picture]) -> None:
    files = [data for picture in pictures for data in (picture.jpeg, picture.mask_png)]
    with replacing(path) as scratch:
        np.savez(
            scratch,
            files=np.frombuffer(b"".join(files), np.uint8),
            sizes=[*map(len, files)],
            hands=np.concatenate([picture.hands for picture in pictures], dtype=np.float32),
            counts=[len(picture.hands) for picture in pictures],
        )


def read_pictures(path: Path) -> list[Picture]:
    with np.load(path, allow_pickle=False) as stored:
        files = np.split(stored["files"], np.cumsum(stored["sizes"])[:-1])
        hands = np.split(stored["hands"], np.cumsum(stored["counts"])[:-1])
    return [
        Picture(jpeg=jpeg.tobytes(), mask_png=png.tobytes(), hands=pixels)
        for jpeg, png, pixels in zip(files[::2], files[1::2], hands, strict=True)
    ]
