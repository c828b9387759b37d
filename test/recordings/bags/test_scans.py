import shutil
import sqlite3
import struct
from contextlib import closing

import numpy as np
import pytest
from bag_files import noise, noise_messages, write_bag

from hand_pose_ros.errors import InputError
from hand_pose_ros.recordings import open_recording

COUNT = 12


def whole_frames(path):
    with open_recording(path) as recording:
        frames = list(recording)
    for index, frame in enumerate(frames):
        np.testing.assert_array_equal(frame.images, noise(index))
    return len(frames)


def only_file(tmp_path, storage, count=COUNT, **options):
    """As a crash leaves it: without metadata."""
    path = tmp_path / ("take.bag" if storage == "ros1" else "take")
    write_bag(path, noise_messages(count), storage=storage, **options)
    if storage == "ros1":
        return path
    (path / "metadata.yaml").unlink()
    return next(path.iterdir())


def end_of_frame(content, index):
    return content.index(noise(index)[1].tobytes()[-40:]) + 40


@pytest.mark.parametrize("storage", ["mcap", "ros1"])
def test_a_cut_anywhere_gives_exactly_the_whole_frames_before_it(tmp_path, caplog, storage):
    file = only_file(tmp_path, storage)
    content = file.read_bytes()
    ends = [end_of_frame(content, index) for index in range(COUNT)]
    cuts = np.random.default_rng(0).integers(ends[1], len(content) - 1, 10)
    for cut in (ends[5] - 1, ends[5], *cuts):
        caplog.clear()
        file.write_bytes(content[:cut])
        expected = sum(end <= cut for end in ends)
        assert whole_frames(file) == expected
        assert f"{file.name} is cut short after the message logged at 1700000000." in caplog.text
        assert f"gave {expected} whole frames, the last {(expected - 1) / 30:.3f} s" in caplog.text


@pytest.mark.parametrize(
    ("storage", "compression"),
    [("mcap", "storage"), ("mcap", "file"), ("mcap", "message"), ("ros1", "lz4")],
)
def test_a_compressed_stream_is_read_up_to_its_last_whole_block(
    tmp_path, caplog, storage, compression
):
    file = only_file(tmp_path, storage, 100, compression=compression)
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 3 // 4])
    assert 50 <= whole_frames(file) <= 76
    assert "cut short" in caplog.text


def test_the_chunk_that_ros_1_was_still_writing_is_read(tmp_path):
    content = bytearray(only_file(tmp_path, "ros1").read_bytes())
    chunk = 4096 + len(b"#ROSBAG V2.0\n")
    (header_size,) = struct.unpack_from("<I", content, chunk)
    assert b"compression=none" in content[chunk : chunk + 4 + header_size]
    struct.pack_into("<I", content, chunk + 4 + header_size, 0)
    (tmp_path / "take.bag.active").write_bytes(content[: end_of_frame(content, 7) + 500])
    assert whole_frames(tmp_path / "take.bag.active") == 8


def test_a_database_cut_short_gives_the_frames_in_its_whole_pages(tmp_path, caplog):
    file = only_file(tmp_path, "sqlite3")
    content = file.read_bytes()
    file.write_bytes(content[: (end_of_frame(content, 7) // 4096 + 1) * 4096 + 100])
    assert whole_frames(file.parent) == 8
    assert "take.db3 is cut short" in caplog.text


def test_frames_still_in_the_write_ahead_log_are_read_and_the_bag_is_left_as_it_was(
    tmp_path, caplog
):
    file, crashed = only_file(tmp_path, "sqlite3"), tmp_path / "crashed"
    with closing(sqlite3.connect(file, isolation_level=None)) as recorder:
        late = recorder.execute("SELECT * FROM messages WHERE id > 8").fetchall()
        recorder.executescript("DELETE FROM messages WHERE id > 8; PRAGMA journal_mode = WAL")
        recorder.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", late)
        shutil.copytree(file.parent, crashed)
    before = {path: path.read_bytes() for path in crashed.iterdir()}
    assert whole_frames(crashed) == COUNT
    assert "cut short" in caplog.text
    assert {path: path.read_bytes() for path in crashed.iterdir()} == before


def test_a_split_bag_whose_last_file_is_empty_gives_the_others(tmp_path, caplog):
    file = only_file(tmp_path, "mcap")
    file.rename(file.with_name("take_0.mcap"))
    file.with_name("take_1.mcap").touch()
    assert whole_frames(file.parent) == COUNT
    assert "take_1.mcap is cut short before its first message" in caplog.text


@pytest.mark.parametrize("suffix", [".mcap", ".db3", ".bag", ".mcap.zstd"])
def test_a_file_that_is_no_bag_is_refused(tmp_path, suffix):
    (tmp_path / f"a{suffix}").write_text("hello " * 100)
    with pytest.raises(InputError, match="is not a bag, or holds no whole message"):
        open_recording(tmp_path / f"a{suffix}")
