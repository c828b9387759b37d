"""`python -m training pack`: all that a run needs, for a machine with torch and no network."""

import argparse
import math
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from hand_pose_ros.errors import InputError
from hand_pose_ros.networks.files import cache_folder, replacing
from training.photos import background_paths, load_photos
from training.photos.sources import SOURCES
from training.photos.store import crowd_paths, labels_path, read_labels, write_labels
from training.pictures.photos import WHOLE_SOURCES, pictures_path, real_pictures
from training.pictures.picture import read_pictures, write_pictures
from training.pretrained.files import fetch_pretrained, pretrained_path

_CHECKOUT = Path(__file__).parents[1]
_WHEELS = (
    "annotated-types",
    "flatbuffers",
    "glcontext",
    "moderngl",
    "platformdirs",
    "pydantic",
    "pydantic-core",
    "tflite",
    "threadpoolctl",
    "typing-extensions",
    "typing-inspection",
)
"""What training imports and a machine set up for deep learning usually lacks."""
_TEACHERS = ("hand_landmark_full", "palm_detection_lite")
_LEAST_SHARE = 0.02
"""Of the photos."""
_PLATFORMS = ("manylinux_2_28_x86_64", "manylinux_2_17_x86_64", "manylinux2014_x86_64")

_LAUNCHER = """\
#!/bin/sh
# Runs Python on this pack's sources, data and wheels: sh run.sh -m training train ...
set -eu
pack=$(cd "$(dirname "$0")" && pwd)
python=${PYTHON:-python3}
if [ ! -d "$pack/site" ]; then
  "$python" -m pip install --quiet --no-index --no-deps --no-compile --disable-pip-version-check \\
    --root-user-action=ignore --target "$pack/site" "$pack"/wheels/*.whl
fi
export XDG_CACHE_HOME="$pack/cache" PYTHONPATH="$pack:$pack/site${PYTHONPATH:+:$PYTHONPATH}"
exec "$python" "$@"
"""


def add_commands(subparsers: Any) -> None:
    parser = subparsers.add_parser("pack", help="pack a run's needs for a machine with no network")
    parser.add_argument("--out", type=Path, required=True, help="a new folder")
    parser.add_argument(
        "--mib", type=int, default=64, help="the most that it may take; photos are left out to fit"
    )
    parser.add_argument("--python", default="3.12", help="that machine's version of Python")
    parser.add_argument(
        "--wheel", action="append", default=[], metavar="NAME", help="another package that it lacks"
    )
    parser.set_defaults(run=_pack)


def _pack(arguments: argparse.Namespace) -> None:
    out: Path = arguments.out
    if out.exists():
        raise InputError(f"{out} exists already; name a new folder")
    cached = _cached_files()
    # Listed before anything is written, since the pack may lie inside the checkout.
    files = {path.relative_to(_CHECKOUT): path for path in _source_files()}
    files |= {_in_cache(path): path for path in cached}
    with replacing(out) as pack:
        for name, path in files.items():
            (pack / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, pack / name)
        (pack / "run.sh").write_text(_LAUNCHER)
        wheels = [f"{name}=={version(name)}" for name in _WHEELS] + arguments.wheel
        _download_wheels(wheels, pack / "wheels", python=arguments.python)
        share = _add_photos(pack, room=arguments.mib * 2**20 - _size(pack.rglob("*")))
        size = _size(pack.rglob("*")) / 2**20
        if size > arguments.mib:
            raise InputError(f"the pack may take {arguments.mib} MiB, but needs {size:.0f}")
    print(f"Packed {size:.1f} MiB, with {share:.0%} of the photos.")
    print(f"There, run: sh {out}/run.sh -m training train ...")


def _add_photos(pack: Path, *, room: int) -> float:
    """The same share of each source, evenly spaced, and as large as fits."""
    labelled = [source for source in SOURCES if source.use != "backgrounds"]
    whole = [pictures_path(source) for source in WHOLE_SOURCES]
    # Photos differ in size, so a share of them is not quite that share of the bytes.
    share = 0.93 * room / _size([*map(labels_path, labelled), *whole, *crowd_paths()])
    share = min(max(share, _LEAST_SHARE), 1.0)

    def thinned[T](items: Sequence[T]) -> list[T]:
        return [items[int(row / share)] for row in range(math.ceil(len(items) * share))]

    for source in labelled:
        write_labels(pack / _in_cache(labels_path(source)), thinned(read_labels(source)))
    for path in whole:
        write_pictures(pack / _in_cache(path), thinned(read_pictures(path)))
    for path in thinned(crowd_paths()):
        with replacing(pack / _in_cache(path)) as scratch:
            shutil.copyfile(path, scratch)
    return share


def _in_cache(path: Path) -> Path:
    return Path("cache", path.relative_to(cache_folder().parent))


def _size(paths: Iterable[Path]) -> int:
    return sum(path.stat().st_size for path in paths if path.is_file())


def _source_files() -> list[Path]:
    paths = (p for name in ("hand_pose_ros", "training") for p in (_CHECKOUT / name).rglob("*"))
    return [path for path in paths if path.is_file() and "__pycache__" not in path.parts]


def _cached_files() -> list[Path]:
    """The backgrounds, the pretrained trunks and the mesh."""
    from training.synthetic import template

    load_photos()
    real_pictures("backgrounds")
    fetch_pretrained()
    template.load_template()
    return [*background_paths(), *map(pretrained_path, _TEACHERS), template.CACHE_FILE]


def _download_wheels(requirements: Sequence[str], folder: Path, *, python: str) -> None:
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
    command += ["--only-binary=:all:", f"--python-version={python}", f"--dest={folder}"]
    command += [*(f"--platform={platform}" for platform in _PLATFORMS), "--", *requirements]
    if subprocess.run(command).returncode:
        raise InputError(f"pip could not download wheels for Python {python}; its reason is above")
