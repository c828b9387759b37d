"""A bag's topics and messages, whatever its storage, compression, splitting or state."""

import re
import shutil
from collections.abc import Collection, Generator
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from hand_pose_ros.errors import InputError
from hand_pose_ros.message_types import typestore
from hand_pose_ros.recordings.bags.compression import decompress_file, decompress_message
from hand_pose_ros.recordings.bags.files import bag_files, storage_suffix
from hand_pose_ros.recordings.bags.parts import IndexedPart, Part, Record, ScannedPart, Topic
from hand_pose_ros.recordings.bags.scans import scan_mcap, scan_ros1, scan_sqlite

_SCANS = {".mcap": scan_mcap, ".db3": scan_sqlite, ".bag": scan_ros1}
_JOURNALS = ("-wal", "-journal")


class Bag:
    """Reads the files themselves, as a crash leaves no `metadata.yaml`, and never changes them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.unreadable = 0
        """How many messages could not be deserialised."""
        files = bag_files(path) if path.is_dir() else [path]
        listed = _listed_files(path)
        # A bag's files are often renamed with its folder, and its metadata left as it was.
        self.files = [file for file in files if _plain_name(file) in listed] or files
        present = set(map(_plain_name, self.files))
        self._missing = listed - present if listed & present else set()
        with ExitStack() as scratch:
            self._scratch = scratch
            self._parts = [self._open(file) for file in _one_series(path, self.files)]
            self.topics: dict[str, Topic] = {}
            for part in self._parts:
                for name, topic in part.topics.items():
                    before = self.topics[name].count if name in self.topics else 0
                    self.topics[name] = replace(topic, count=before + topic.count)
            if not self.topics:
                cause = "; ".join(self.damage) or "it has no topics"
                raise InputError(f"{path} is not a bag, or holds no whole message: {cause}")
            self._scratch = scratch.pop_all()

    @property
    def damage(self) -> list[str]:
        """What is known to be lost, in words."""
        missing = [f"{name} is missing" for name in sorted(self._missing)]
        return missing + [part.damage for part in self._parts if part.damage]

    def messages(self, topics: Collection[str]) -> Generator[tuple[str, int, Any]]:
        """Each message of these topics, of standard types, with its topic and its log time."""
        for part in self._parts:
            if not any(name in topics and topic.count for name, topic in part.topics.items()):
                continue
            with closing(part.records(topics)) as records:
                for record in records:
                    try:
                        message = _deserialise(record)
                    except Exception:  # rosbags' generated code fails in many ways on bad bytes
                        self.unreadable += 1
                    else:
                        yield record.topic, record.log_ns, message

    def close(self) -> None:
        self._scratch.close()

    def _open(self, file: Path) -> Part:
        file.open("rb").close()  # a file that may not be read is not a damaged one
        if file.suffix == ".zstd":
            packed, file = file, self._scratch_folder() / file.stem
            decompress_file(packed, file)
        suffix = storage_suffix(file)
        journals = [file.with_name(file.name + ending) for ending in _JOURNALS]
        journals = [journal for journal in journals if journal.exists() and journal.stat().st_size]
        # rosbags ignores a journal, and with it the last messages before a crash.
        if not journals:
            with suppress(Exception):
                return IndexedPart(file)
        if suffix == ".db3":
            folder = self._scratch_folder()
            for original in (file, *journals):
                shutil.copyfile(original, folder / original.name)
            file = folder / file.name
        return ScannedPart(file, _SCANS[suffix], is_unfinished=bool(journals))

    def _scratch_folder(self) -> Path:
        return Path(self._scratch.enter_context(TemporaryDirectory(prefix="hand-pose-")))


def _one_series(path: Path, files: list[Path]) -> list[Path]:
    """A split bag's files in the order of their numbers."""
    numbers = [re.search(r"_([0-9]+)(\.[a-z3]+)+$", file.name) for file in files]
    by_number = {
        int(number[1]): file for number, file in zip(numbers, files, strict=True) if number
    }
    if len(files) > 1 and len(by_number) < len(files):
        names = ", ".join(file.name for file in files)
        raise InputError(f"{path} holds several bags; name one of them: {names}")
    return [by_number[number] for number in sorted(by_number)] or files


def _listed_files(path: Path) -> set[str]:
    try:
        metadata = yaml.safe_load((path / "metadata.yaml").read_bytes())
        names = metadata["rosbag2_bagfile_information"]["relative_file_paths"]
        return {_plain_name(Path(name)) for name in names}
    except (OSError, yaml.YAMLError, KeyError, TypeError):
        return set()


def _plain_name(file: Path) -> str:
    return file.name.removesuffix(".zstd")


def _deserialise(record: Record) -> Any:
    if record.encoding == "ros1":
        return ros1_types().deserialize_ros1(record.data, record.type)
    # rosbags slices the data, which as bytes would copy each image.
    return typestore().deserialize_cdr(memoryview(decompress_message(record.data)), record.type)


@cache
def ros1_types() -> Typestore:
    """Noetic's, with the TF messages that rosbags leaves out of them."""
    store = get_typestore(Stores.ROS1_NOETIC)
    for name in ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage"):
        store.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", name))
    return store
