"""Which files are bags. Nothing here is slow to import."""

from pathlib import Path

_SUFFIXES = (".mcap", ".db3", ".bag")


def storage_suffix(path: Path) -> str:
    """Also of a compressed file, and of one that ROS 1 was still writing."""
    return Path(path.name.removesuffix(".zstd").removesuffix(".active")).suffix


def is_bag_file(path: Path) -> bool:
    return storage_suffix(path) in _SUFFIXES and path.is_file()


def bag_files(folder: Path) -> list[Path]:
    """Of a file that was being compressed when the recorder died, the original."""
    files = {file for file in folder.iterdir() if is_bag_file(file) and file.name[0] != "."}
    return sorted(
        file for file in files if file.suffix != ".zstd" or file.with_suffix("") not in files
    )
