"""Whole real photos, with the teacher's joints and rough masks drawn from them."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry.arrays import Array, Image
from hand_pose_ros.geometry.skeleton import BONES, PALM, bone_lengths
from hand_pose_ros.networks.files import cache_folder
from training.photos.repositories import list_photos, open_repository, read_photos
from training.photos.sources import SOURCES, Source, Use
from training.photos.store import decode_jpeg
from training.photos.teacher import Teacher
from training.pictures.picture import HAND, UNKNOWN, Picture, read_pictures, write_pictures
from training.pretrained.files import fetch_pretrained

WHOLE_SOURCES = tuple(source for source in SOURCES if not source.margin)
"""Those whose photos show more than a hand."""

_SURE_PRESENCE, _POSSIBLE_PRESENCE = 0.8, 0.2
# Widths of the strokes along the bones, in sums of the bones' lengths.
_CORE_WIDTH, _BAND_WIDTH, _DOUBT_WIDTH = 0.015, 0.07, 0.2


def real_pictures(use: Use) -> list[Picture]:
    """The photos of every source that has this use."""
    paths = [pictures_path(source) for source in WHOLE_SOURCES if source.use == use]
    for path in paths:
        if not path.exists():
            raise InputError(
                f"this needs real photos, and {path} is missing; run `python -m training photos`"
            )
    return [picture for path in paths for picture in read_pictures(path)]


def store_pictures(source: Source, *, clones: Path | None = None, threads: int = 2) -> None:
    if pictures_path(source).exists():
        return
    fetch_pretrained()
    teacher, pictures = Teacher(threads=max(threads, 1)), []
    with open_repository(source, clones=clones) as repository:
        listed = list_photos(source, repository)
        photos = read_photos(repository, listed)
        for _, jpeg in tqdm(photos, source.name, len(listed), leave=False, disable=None):
            image = decode_jpeg(jpeg)
            glances = [] if source.use == "backgrounds" else list(teacher.glances(image))
            sure = [pixels for pixels, presence in glances if presence >= _SURE_PRESENCE]
            possible = [pixels for pixels, presence in glances if presence >= _POSSIBLE_PRESENCE]
            # Elsewhere the teacher has missed a hand, which would be learned as background.
            if sure or source.use == "backgrounds":
                mask = rough_mask(image, sure, possible)
                if source.is_crowded:
                    mask[mask != HAND] = UNKNOWN
                pictures.append(Picture.of(image, mask, sure))
    write_pictures(pictures_path(source), pictures)


def rough_mask(image: Image, sure: Sequence[Array], possible: Sequence[Array]) -> Image:
    """Joints do not give the outline, so a band around each hand stays unknown."""
    mask = np.zeros(image.shape[:2], np.uint8)
    doubtful = [hand for hand in possible if not any(hand is other for other in sure)]
    for hands, width, value in [
        (doubtful, _DOUBT_WIDTH, UNKNOWN),
        (sure, _BAND_WIDTH, UNKNOWN),
        (sure, _CORE_WIDTH, HAND),
    ]:
        for hand in hands:
            points = hand.round().astype(np.int32)
            thickness = max(round(width * bone_lengths(hand).sum()), 1)
            palm = cv2.convexHull(points[[*PALM, 1]])
            cv2.fillConvexPoly(mask, palm, value)
            cv2.polylines(mask, [palm, *points[BONES]], True, value, thickness)
    return mask


def pictures_path(source: Source) -> Path:
    return cache_folder() / "frames" / f"{source.name}-{source.commit[:8]}.npz"
