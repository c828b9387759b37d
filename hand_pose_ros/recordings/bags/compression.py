"""Decompression that gives what there is of a stream that is cut short."""

import bz2
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import lz4.frame

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_BLOCK = 2**20
_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "zstd": zstd.ZstdDecompressor,
    "lz4": lz4.frame.LZ4FrameDecompressor,
    "bz2": bz2.BZ2Decompressor,
}


def decompress_chunk(data: bytes, compression: str) -> bytes:
    return data if compression in {"", "none"} else _DECOMPRESSORS[compression]().decompress(data)


def decompress_message(data: bytes) -> bytes:
    """By its first bytes, which no CDR message shares: a crash leaves no metadata to say so."""
    return zstd.decompress(data) if data[:4] == _ZSTD_MAGIC else data


def decompress_file(source: Path, target: Path) -> None:
    with zstd.open(source) as packed, target.open("wb") as unpacked:
        try:
            while block := packed.read1(_BLOCK):
                unpacked.write(block)
        except (EOFError, zstd.ZstdError):
            return  # what came out is a file cut short, and is read as one
