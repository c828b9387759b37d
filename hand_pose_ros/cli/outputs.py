"""Checks, before any work is done, that the outputs can be written and destroy no input."""

import os
from collections.abc import Collection, Iterable, Mapping
from itertools import combinations
from pathlib import Path

from hand_pose_ros.errors import InputError

STANDARD_OUTPUT = Path("-")


def check_outputs(outputs: Mapping[str, Path | None], inputs: Iterable[Path | None]) -> None:
    """`outputs` are keyed by their options."""
    given = {option: path for option, path in outputs.items() if path and path != STANDARD_OUTPUT}
    sources = [path for path in inputs if path and path.exists()]
    for option, path in given.items():
        for source in sources:
            if _would_replace(path, source):
                raise InputError(f"{option} {path} would overwrite the input {source}")
        if path.is_dir():
            raise InputError(f"{option} {path} is an existing folder; name a file or a new folder")
    for (option, path), (other_option, other) in combinations(given.items(), 2):
        if path.resolve() == other.resolve():
            raise InputError(f"{option} and {other_option} are both {path}")
    for option, path in given.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError(f"{option} {path} cannot be written: permission denied")


def check_suffix(option: str, path: Path | None, suffixes: Collection[str]) -> None:
    if path and path.suffix.lower() not in suffixes:
        endings = ", ".join(filter(None, suffixes))
        raise InputError(f"{option} must end in one of {endings}, got {path}")


def _would_replace(output: Path, source: Path) -> bool:
    """Links are followed. In a folder that is an input, every existing file counts as one."""
    if not output.exists():
        return False
    if source.is_dir():
        return any(map(source.samefile, (*output.resolve().parents, *output.absolute().parents)))
    return output.samefile(source)
