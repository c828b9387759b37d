"""A process's resident memory, shared libraries included."""

import re
from pathlib import Path


def resident_megabytes(process_id: int) -> float:
    return _megabytes(process_id, "VmRSS")


def peak_megabytes(process_id: int) -> float:
    """`ru_maxrss` would start from the parent's size."""
    return _megabytes(process_id, "VmHWM")


def _megabytes(process_id: int, field: str) -> float:
    status = Path(f"/proc/{process_id}/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6
