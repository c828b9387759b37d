"""`python -m training pack`: all that a run needs, for a machine with torch and no network."""

import argparse
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from hand_pose_ros.errors import InputError
from hand_pose_ros.networks.files import cache_folder, replacing
from hand_pose_ros.networks.pretrained import PRETRAINED, fetch_pretrained, pretrained_path
from training.photos import background_paths, load_photos
from training.photos.sources import SOURCES
from training.photos.store import labels_path

MAX_BYTES = 64 * 2**20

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
    "typing-extensions",
    "typing-inspection",
)
"""What training imports and a machine set up for deep learning usually lacks."""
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
    files |= {Path("cache", path.relative_to(cache_folder().parent)): path for path in cached}
    with replacing(out) as pack:
        for name, path in files.items():
            (pack / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, pack / name)
        (pack / "run.sh").write_text(_LAUNCHER)
        wheels = [f"{name}=={version(name)}" for name in _WHEELS] + arguments.wheel
        _download_wheels(wheels, pack / "wheels", python=arguments.python)
        size = sum(path.stat().st_size for path in pack.rglob("*") if path.is_file())
        if size > MAX_BYTES:
            raise InputError(f"a pack may take {MAX_BYTES >> 20} MiB; this one takes {size >> 20}")
    print(f"Packed {size / 2**20:.1f} MiB. There, run: sh {out}/run.sh -m training train ...")


def _source_files() -> list[Path]:
    paths = (p for name in ("hand_pose_ros", "training") for p in (_CHECKOUT / name).rglob("*"))
    return [path for path in paths if path.is_file() and "__pycache__" not in path.parts]


def _cached_files() -> list[Path]:
    """The photos, the backgrounds, the pretrained trunks and the mesh."""
    from training.synthetic import template

    load_photos("training")
    load_photos("held_out")
    fetch_pretrained()
    template.load_template()
    labels = [labels_path(source) for source in SOURCES if source.use != "backgrounds"]
    return [*labels, *background_paths(), *map(pretrained_path, PRETRAINED), template.CACHE_FILE]


def _download_wheels(requirements: Sequence[str], folder: Path, *, python: str) -> None:
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
    command += ["--only-binary=:all:", f"--python-version={python}", f"--dest={folder}"]
    command += [*(f"--platform={platform}" for platform in _PLATFORMS), "--", *requirements]
    if subprocess.run(command).returncode:
        raise InputError(f"pip could not download wheels for Python {python}; its reason is above")
