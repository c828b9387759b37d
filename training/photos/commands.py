"""`python -m training photos`."""

import argparse
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
from tqdm import tqdm

from hand_pose_ros.networks.files import replacing
from training.photos import store
from training.photos.repositories import list_photos, open_repository, read_photos
from training.photos.sources import SOURCES, Source
from training.photos.teacher import Teacher
from training.pictures.photos import WHOLE_SOURCES, store_pictures
from training.pretrained.files import fetch_pretrained

_CROWD_SOURCE, _CROWD_COUNT = "open-images-test", 250


def add_commands(subparsers: Any) -> None:
    parser = subparsers.add_parser("photos", help="download public photos and label their hands")
    parser.add_argument(
        "--clones", type=Path, metavar="FOLDER", help="read the sources from git clones under it"
    )
    parser.add_argument("--threads", type=int, default=2, help="CPU threads for the teacher")
    parser.set_defaults(run=_prepare)


def _prepare(arguments: argparse.Namespace) -> None:
    fetch_pretrained()
    for source in SOURCES:
        if source.use == "backgrounds":
            result = copy_backgrounds(source, clones=arguments.clones)
        else:
            result = label_hands(source, clones=arguments.clones, threads=arguments.threads)
        if source.name == _CROWD_SOURCE:
            copy_crowds(source, clones=arguments.clones)
        if source in WHOLE_SOURCES:
            store_pictures(source, clones=arguments.clones, threads=arguments.threads)
        print(f"{source.name} ({source.credit}; {source.licence}): {result}", flush=True)


def copy_backgrounds(source: Source, *, clones: Path | None = None) -> str:
    folder = store.backgrounds_folder()
    finished = folder / f"{source.name}-{source.commit[:8]}.txt"
    if not finished.exists():
        with open_repository(source, clones=clones) as repository:
            for name, jpeg in read_photos(repository, list_photos(source, repository)):
                with replacing(folder / f"{source.name}-{name}.jpg") as scratch:
                    scratch.write_bytes(jpeg)
        finished.write_text(f"{source.url}\n{source.credit}\n{source.licence}\n", encoding="utf-8")
    return f"{len(list(folder.glob(f'{source.name}-*.jpg')))} backgrounds"


def copy_crowds(source: Source, *, clones: Path | None = None) -> None:
    if len(store.crowd_paths()) < _CROWD_COUNT:
        with open_repository(source, clones=clones) as repository:
            listed = dict(islice(list_photos(source, repository).items(), _CROWD_COUNT))
            for name, jpeg in read_photos(repository, listed):
                with replacing(store.crowds_folder() / f"{name}.jpg") as scratch:
                    scratch.write_bytes(jpeg)


def label_hands(source: Source, *, clones: Path | None = None, threads: int = 2) -> str:
    if not store.labels_path(source).exists():
        fetch_pretrained()
        teacher, hands = Teacher(threads=max(threads, 1)), []
        with open_repository(source, clones=clones) as repository:
            listed = list_photos(source, repository)
            photos = read_photos(repository, listed)
            for name, jpeg in tqdm(photos, source.name, len(listed), leave=False, disable=None):
                margins = (source.margin,) * 4
                image = cv2.copyMakeBorder(store.decode_jpeg(jpeg), *margins, cv2.BORDER_REPLICATE)
                hands += teacher(image, source=source.name, name=name)
        store.write_labels(store.labels_path(source), hands)
    hands = store.read_labels(source)
    count = len({hand.name for hand in hands})
    return f"{len(hands)} model-labelled hands in {count} photos, {source.use.replace('_', ' ')}"
