"""Reads bag files from the start, without the index that rosbags needs and a crash never writes.

Each scan yields every whole message and raises where the file stops, unless it ends properly.
"""

import io
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, BinaryIO

from rosbags.typesys.msg import normalize_msgtype

from hand_pose_ros.recordings.bags.compression import decompress_chunk
from hand_pose_ros.recordings.bags.parts import Record

MAX_RECORD_BYTES = 2**30

_MCAP_MAGIC = b"\x89MCAP0\r\n"
_MCAP_FOOTER, _MCAP_SCHEMA, _MCAP_CHANNEL, _MCAP_MESSAGE, _MCAP_CHUNK = range(2, 7)
_ROS1_MAGIC = b"#ROSBAG V2.0\n"
_ROS1_MESSAGE, _ROS1_CHUNK, _ROS1_CONNECTION = b"\x02", b"\x05", b"\x07"


def scan_mcap(path: Path) -> Iterator[Record]:
    types: dict[int, str] = {}
    channels: dict[int, tuple[str, str, str]] = {}
    with path.open("rb") as file:
        _expect(file, _MCAP_MAGIC)
        for kind, body in _mcap_records(file):
            if kind == _MCAP_SCHEMA:
                (key,) = _unpack(body, "<H")
                types[key] = normalize_msgtype(_sized(body).decode())
            elif kind == _MCAP_CHANNEL:
                key, schema = _unpack(body, "<HH")
                topic, encoding = _sized(body).decode(), _sized(body).decode()
                channels[key] = topic, types.get(schema, ""), encoding
            elif kind == _MCAP_MESSAGE:
                key, _, log_ns, _ = _unpack(body, "<HIQQ")
                yield Record(*channels[key], log_ns, body.read())
            elif kind == _MCAP_FOOTER:
                return
    raise EOFError


def _mcap_records(stream: BinaryIO) -> Iterator[tuple[int, BinaryIO]]:
    """With those inside chunks in the chunks' place."""
    while head := stream.read(9):
        kind, size = struct.unpack("<BQ", head)
        if kind != _MCAP_CHUNK:
            yield kind, io.BytesIO(_exactly(stream, size))
            continue
        body = io.BytesIO(stream.read(min(size, MAX_RECORD_BYTES)))
        body.seek(28)  # two times, the size unpacked and a checksum
        compression = _sized(body).decode()
        (packed_size,) = _unpack(body, "<Q")
        yield from _mcap_records(io.BytesIO(decompress_chunk(body.read(packed_size), compression)))


def scan_ros1(path: Path) -> Iterator[Record]:
    connections: dict[bytes, tuple[str, str, str]] = {}
    with path.open("rb") as file:
        _expect(file, _ROS1_MAGIC)
        for header, data in _ros1_records(file):
            if header["op"] == _ROS1_CONNECTION:
                kind = normalize_msgtype(_ros1_fields(data)["type"].decode())
                connections[header["conn"]] = header["topic"].decode(), kind, "ros1"
            elif header["op"] == _ROS1_MESSAGE:
                seconds, nanoseconds = struct.unpack("<II", header["time"])
                yield Record(*connections[header["conn"]], seconds * 10**9 + nanoseconds, data)
    raise EOFError  # a file that ended properly would have had its index


def _ros1_records(stream: BinaryIO) -> Iterator[tuple[dict[str, bytes], bytes]]:
    while head := stream.read(4):
        header = _ros1_fields(_exactly(stream, *struct.unpack("<I", head)))
        if header["op"] != _ROS1_CHUNK:
            yield header, _sized(stream)
            continue
        # The recorder fills in a chunk's size only when it closes the chunk.
        packed = stream.read(min(_unpack(stream, "<I")[0] or MAX_RECORD_BYTES, MAX_RECORD_BYTES))
        yield from _ros1_records(
            io.BytesIO(decompress_chunk(packed, header["compression"].decode()))
        )


def _ros1_fields(data: bytes) -> dict[str, bytes]:
    stream, fields = io.BytesIO(data), {}
    while stream.tell() < len(data):
        name, _, value = _sized(stream).partition(b"=")
        fields[name.decode()] = value
    return fields


def scan_sqlite(path: Path) -> Iterator[Record]:
    """A journal beside the file is applied to it, so give this a copy."""
    with closing(sqlite3.connect(path)) as database:
        # With this, SQLite opens a file that is shorter than its header says.
        database.execute("PRAGMA writable_schema = ON")
        rows = database.execute("SELECT id, name, type, serialization_format FROM topics")
        topics = {key: (name, kind, encoding) for key, name, kind, encoding in rows}
        # One query for each row: a cursor reads ahead, and would lose the last whole row.
        query = (
            "SELECT id, topic_id, timestamp, data FROM messages WHERE id > ? ORDER BY id LIMIT 1"
        )
        last = -1
        while row := database.execute(query, (last,)).fetchone():
            last, topic, log_ns, data = row
            yield Record(*topics[topic], log_ns, data)


def _expect(stream: BinaryIO, magic: bytes) -> None:
    if stream.read(len(magic)) != magic:
        raise EOFError


def _exactly(stream: BinaryIO, size: int) -> bytes:
    data = stream.read(min(size, MAX_RECORD_BYTES))
    if len(data) < size:
        raise EOFError
    return data


def _unpack(stream: BinaryIO, layout: str) -> tuple[Any, ...]:
    return struct.unpack(layout, stream.read(struct.calcsize(layout)))


def _sized(stream: BinaryIO) -> bytes:
    return _exactly(stream, *_unpack(stream, "<I"))
