"""One file of a bag, as its topics and their serialised messages."""

from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from rosbags import rosbag1, rosbag2

from hand_pose_ros.stamps import NANOSECONDS


@dataclass(frozen=True)
class Topic:
    type: str
    count: int
    encoding: str
    """cdr or ros1."""


class Record(NamedTuple):
    topic: str
    type: str
    encoding: str
    log_ns: int
    data: bytes


class Part(Protocol):
    path: Path
    topics: dict[str, Topic]
    damage: str | None
    """Where the file is cut short, in words."""

    def records(self, topics: Collection[str]) -> Generator[Record]: ...


class IndexedPart:
    """A file that was closed properly. It is open, with its index in memory, only while read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.damage: str | None = None
        self._encoding = "ros1" if path.suffix == ".bag" else "cdr"
        with self._reader() as reader:
            self.topics = {
                name: Topic(topic.connections[0].msgtype, topic.msgcount, self._encoding)
                for name, topic in reader.topics.items()
            }

    def records(self, topics: Collection[str]) -> Generator[Record]:
        last_ns = None
        with self._reader() as reader:
            wanted = [each for each in reader.connections if each.topic in topics]
            try:
                for connection, last_ns, data in reader.messages(wanted) if wanted else ():
                    yield Record(
                        connection.topic, connection.msgtype, self._encoding, last_ns, data
                    )
            except Exception as error:  # each storage and compression fails in ways of its own
                self.damage = f"{self.path.name} is damaged {_after(last_ns)} ({error})"

    def _reader(self) -> rosbag1.Reader | rosbag2.Reader:
        return (rosbag1.Reader if self._encoding == "ros1" else rosbag2.Reader)(self.path)


class ScannedPart:
    """A file without an index, as a crash leaves it, read from its start for as long as it goes."""

    def __init__(
        self, path: Path, scan: Callable[[Path], Iterator[Record]], *, is_unfinished: bool
    ) -> None:
        """`scan` raises where the file stops making sense."""
        self.path = path
        self.damage: str | None = None
        self._scan, self._is_unfinished = scan, is_unfinished
        counts = Counter(record[:3] for record in self._all_records())
        self.topics = {
            name: Topic(kind, count, encoding) for (name, kind, encoding), count in counts.items()
        }

    def records(self, topics: Collection[str]) -> Generator[Record]:
        if any(topic in self.topics for topic in topics):
            yield from (record for record in self._all_records() if record.topic in topics)

    def _all_records(self) -> Generator[Record]:
        last_ns = None
        try:
            for record in self._scan(self.path):
                last_ns = record.log_ns
                yield record
        except Exception:  # as above
            self._is_unfinished = True
        if self._is_unfinished:
            self.damage = f"{self.path.name} is cut short {_after(last_ns)}"


def _after(log_ns: int | None) -> str:
    if log_ns is None:
        return "before its first message"
    return f"after the message logged at {log_ns / NANOSECONDS:.3f} s"
