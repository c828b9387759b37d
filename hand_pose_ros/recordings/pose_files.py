"""Pose files: JSON Lines, one line for every frame."""

import json
import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import DepthSource, Side
from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.geometry.skeleton import JOINT_COUNT
from hand_pose_ros.recordings.poses import HandRecord, PoseFrame

log = logging.getLogger(__name__)

VERSION = 1
POSE_SUFFIXES = (".jsonl", ".json", ".ndjson")
MAX_LINE_LENGTH = 1_000_000
"""Eight hands take 25,000 characters."""
_MAX_MAGNITUDE = 1e9
_DECIMALS = {"pixels": 3, "score": 4, "eye_disagreement": 4}
_DEFAULT_DECIMALS = 6


def _numbers(count: int, width: int | None = None) -> Any:
    """The type of a list of `count` numbers or rows, each of which may be null, as an array."""

    def as_array(entries: list[Any]) -> Array:
        unknown = [None] * width if width else None
        array = np.array([unknown if entry is None else entry for entry in entries], dtype=float)
        array[~np.isfinite(array).reshape(count, -1).all(axis=1)] = np.nan
        if (np.abs(array) > _MAX_MAGNITUDE).any():
            raise ValueError(f"numbers must lie within ±{_MAX_MAGNITUDE:g}")
        return array

    row = Annotated[list[float | None], Field(min_length=width, max_length=width)]
    entries = list[row | None] if width else list[float | None]
    length = Field(min_length=count, max_length=count)
    return Annotated[entries, length, AfterValidator(as_array)] | None


def _lower_case(name: object) -> object:
    return name.strip().lower() if isinstance(name, str) else name


_Points = _numbers(JOINT_COUNT, 3)
_Pixels = _numbers(JOINT_COUNT, 2)
_Quaternions = _numbers(JOINT_COUNT, 4)
_Sigmas = _numbers(JOINT_COUNT)
_Angles = _numbers(20)
_Scalar = Annotated[float, Field(ge=-_MAX_MAGNITUDE, le=_MAX_MAGNITUDE)]
_Integer = Annotated[int, Field(ge=0, lt=2**63)]


class _Hand(BaseModel):
    id: int | None = None
    side: Annotated[Side | None, BeforeValidator(_lower_case)] = None
    score: _Scalar | None = None
    depth_source: Annotated[DepthSource | None, BeforeValidator(_lower_case)] = None
    joints: _Points = None  # type: ignore[valid-type]
    orientations: _Quaternions = None  # type: ignore[valid-type]
    sigma: _Sigmas = None  # type: ignore[valid-type]
    pixels: _Pixels = None  # type: ignore[valid-type]
    angles: _Angles = None  # type: ignore[valid-type]
    measured_joints: _Points = None  # type: ignore[valid-type]
    eye_disagreement: _Scalar | None = None
    refined: bool | None = None


class _Line(BaseModel):
    version: Literal[1] | None = None
    frame: _Integer
    stamp_ns: _Integer | None = None
    frame_id: str | None = None
    hands: Annotated[list[_Hand], Field(max_length=64)]


def read_poses(path: Path | str) -> Iterator[PoseFrame]:
    """A pose file's frames in the file's order. A last line that a crash cut short is left out."""
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            lines = iter(partial(file.readline, MAX_LINE_LENGTH), "")
            for number, text in enumerate(lines, start=1):
                where = f"{path}, line {number}"
                if len(text) == MAX_LINE_LENGTH:
                    raise InputError(f"{where}: longer than {MAX_LINE_LENGTH:,} characters")
                if not text.strip():
                    continue
                try:
                    yield _parse(text)
                except ValidationError as error:
                    if number == 1 or not _is_cut_short(text, error):
                        raise InputError(f"{where}: {_explain(error)}") from None
                    log.warning("%s: cut short; the lines before it were read", where)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; a pose file is JSON Lines in UTF-8") from None


def read_poses_by_frame(path: Path | str) -> dict[int, PoseFrame]:
    frames: dict[int, PoseFrame] = {}
    for poses in read_poses(path):
        if frames.setdefault(poses.frame, poses) is not poses:
            raise InputError(f"{path} has more than one line for frame {poses.frame}")
    if not frames:
        raise InputError(f"{path} is empty; a pose file has one line for every frame")
    return frames


def _parse(text: str) -> PoseFrame:
    line = _Line.model_validate_json(text)
    hands = tuple(HandRecord(**vars(hand)) for hand in line.hands)
    return PoseFrame(frame=line.frame, stamp_ns=line.stamp_ns, frame_id=line.frame_id, hands=hands)


def _is_cut_short(text: str, error: ValidationError) -> bool:
    return not text.endswith("\n") and "EOF while parsing" in error.errors()[0]["msg"]


def _explain(error: ValidationError) -> str:
    first = error.errors()[0]
    if not first["loc"]:
        return f"expected one JSON object on each line. {first['msg']}"
    field = ".".join(map(str, first["loc"]))
    if first["type"] == "missing":
        return f"the field {field!r} is missing"
    return f"{field}: {first['msg']}, got {first['input']!r:.60}"


class PoseWriter:
    """Writes whole lines at once, so that the file is readable whenever the run ends."""

    def __init__(self, path: Path | str) -> None:
        self._file = Path(path).open("w", encoding="utf-8", buffering=1)  # noqa: SIM115

    def write(self, poses: PoseFrame) -> None:
        self._file.write(pose_line(poses) + "\n")

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def pose_line(poses: PoseFrame) -> str:
    line = {
        "version": VERSION,
        "frame": poses.frame,
        "stamp_ns": poses.stamp_ns,
        "frame_id": poses.frame_id,
        "hands": [_known_fields(vars(hand)) for hand in poses.hands],
    }
    return json.dumps(_known_fields(line), allow_nan=False)


def _known_fields(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: _plain(name, value) for name, value in fields.items() if value is not None}


def _plain(name: str, value: Any) -> Any:
    """Numbers rounded well below their errors, with null for a row or number that is not finite."""
    if not isinstance(value, np.ndarray | np.floating | float):
        return value.item() if isinstance(value, np.generic) else value
    rounded = np.asarray(value, dtype=float).round(_DECIMALS.get(name, _DEFAULT_DECIMALS))
    known = np.isfinite(rounded)
    if known.all():
        return rounded.tolist()
    if rounded.ndim == 0:
        return None
    return [row.tolist() if ok.all() else None for row, ok in zip(rounded, known, strict=True)]
