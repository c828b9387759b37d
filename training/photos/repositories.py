"""Reads a source's photos straight from git's objects. Nothing is checked out or run."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from hand_pose_ros.errors import InputError
from training.photos.sources import Source


@contextmanager
def open_repository(source: Source, *, clones: Path | None = None) -> Iterator[Path]:
    """A repository that holds the source's commit: one under `clones`, or else a download."""
    if not shutil.which("git"):
        raise InputError("reading the photos needs git, which is not installed")
    if clones:
        yield _find_clone(source, clones)
        return
    with TemporaryDirectory() as folder:
        repository = Path(folder)
        _git(repository, "init", "--bare")
        _git(repository, "fetch", "--depth=1", source.url, source.commit)
        yield repository


def list_photos(source: Source, repository: Path) -> dict[str, str]:
    """Each distinct photo's name and object id."""
    photos: dict[str, str] = {}
    listing = _git(repository, "ls-tree", "-rz", source.commit, source.folder)
    for entry in listing.split("\0")[:-1]:
        description, _, name = entry.partition("\t")
        path = PurePosixPath(name)
        if path.suffix.lower() in {".jpg", ".jpeg"}:
            # Sources repeat a photo in several folders, and Roboflow's as NAME.rf.VARIANT.jpg.
            photos.setdefault(path.stem.partition(".rf.")[0], description.split()[2])
    return photos


def read_photos(repository: Path, photos: dict[str, str]) -> Iterator[tuple[str, bytes]]:
    """Each photo's name and JPEG data."""
    command = ["git", "-C", str(repository), "cat-file", "--batch=%(objectsize)"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as git:
        assert git.stdin
        assert git.stdout
        for name, object_id in photos.items():
            git.stdin.write(f"{object_id}\n".encode())
            git.stdin.flush()
            size = git.stdout.readline().strip()
            if not size.isdigit():
                raise InputError(f"the clone {repository} lacks the photo {name}")
            yield name, git.stdout.read(int(size) + 1)[:-1]


def _find_clone(source: Source, clones: Path) -> Path:
    for path in chain([clones], clones.glob("*"), clones.glob("*/*")):
        if (path / ".git").exists() or (path / "HEAD").is_file():
            try:
                _git(path, "cat-file", "-e", source.commit)
            except InputError:
                continue
            return path
    raise InputError(f"no clone under {clones} holds the commit {source.commit} of {source.url}")


def _git(repository: Path, *arguments: str) -> str:
    # A source that has vanished must fail, not ask for a password.
    environment = os.environ | {"GIT_TERMINAL_PROMPT": "0", "GIT_NO_LAZY_FETCH": "1"}
    git = subprocess.run(
        ["git", "-C", str(repository), *arguments], capture_output=True, text=True, env=environment
    )
    if git.returncode:
        raise InputError(f"git {' '.join(arguments)} failed: {git.stderr.strip()}")
    return git.stdout
