"""Reads a calibration file's syntax. Every value stays text, so nothing in it is ever run."""

import json
import re
import reprlib
from collections.abc import Container
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import yaml

from hand_pose_ros.errors import CalibrationError
from hand_pose_ros.geometry.calibration.info import Numbers

MAX_FILE_BYTES = 1_000_000
"""A calibration takes 2 kB; OpenCV's, with every view's corners, a few hundred."""

_MAX_VALUES = 16
_OST_KEYS = {"width", "height", "camera matrix", "distortion", "rectification", "projection"}


class Fields:
    """A mapping whose keys match whatever their case and punctuation."""

    def __init__(self, *mappings: object) -> None:
        self._values: dict[str, Any] = {}
        for mapping in mappings:
            if not isinstance(mapping, dict):
                raise CalibrationError(f"expected keys with values, got {reprlib.repr(mapping)}")
            self._values |= {_plain(key): value for key, value in mapping.items()}

    def find(self, *names: str) -> str | None:
        """The first of these names that is present."""
        return next((name for name in names if _plain(name) in self._values), None)

    def section(self, name: str) -> "Fields":
        return Fields(self._values.get(_plain(name)) or {})

    def text(self, *names: str) -> str:
        name = self.find(*names)
        value = self._values[_plain(name)] if name else ""
        if not isinstance(value, str):
            raise CalibrationError(f"{name} must be one value, got {reprlib.repr(value)}")
        return value.strip()

    def numbers(self, *names: str, count: Container[int] | int) -> Numbers:
        """A matrix row by row, from a list, a list of rows, or a mapping with `data`."""
        name = self.find(*names)
        if name is None:
            raise CalibrationError(f"{names[0]} is missing")
        value = self._values[_plain(name)]
        value = Fields(value)._values.get("data") if isinstance(value, dict) else value
        numbers = tuple(_number(name, word) for word in _words(name, value))
        if len(numbers) not in ({count} if isinstance(count, int) else count):
            expected = f"{count} numbers" if isinstance(count, int) else "a lens model's numbers"
            raise CalibrationError(
                f"{name} must hold {expected} with decimal points, got {len(numbers)}"
            )
        return numbers

    def integers(self, *names: str, count: int = 1) -> tuple[int, ...]:
        """Zeros if none of the names is present."""
        if not (name := self.find(*names)):
            return (0,) * count
        numbers = self.numbers(name, count=count)
        if not all(number.is_integer() and 0 <= number < 2**31 for number in numbers):
            raise CalibrationError(f"{name} must be whole and not negative, got {list(numbers)}")
        return tuple(map(int, numbers))


def load_documents(path: Path) -> list[Any]:
    """The YAML, JSON, XML or ost.txt documents in a file."""
    try:
        with path.expanduser().open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, RuntimeError, ValueError) as error:
        raise CalibrationError(f"cannot read it: {getattr(error, 'strerror', error)}") from None
    if len(data) > MAX_FILE_BYTES:
        raise CalibrationError(f"a calibration file may have {MAX_FILE_BYTES:,} bytes at most")
    if data.startswith(b"\x1f\x8b"):
        raise CalibrationError("it is an archive: unpack it, and name the files that it holds")
    text = data.decode(json.detect_encoding(data), errors="replace")
    try:
        if text.lstrip().startswith("<"):
            return [_from_xml(ElementTree.fromstring(text.strip()))]
        if "[image]" in map(str.strip, text.splitlines()):
            return _from_ost(text)
        # OpenCV's first line is not valid YAML, and nor are tabs and pasted no-break spaces.
        text = text.removeprefix("%YAML:1.0").replace("\xa0", " ").expandtabs(2)
        return [document for document in yaml.load_all(text, _TextLoader) if document]
    except (yaml.YAMLError, ElementTree.ParseError, ValueError, OverflowError) as error:
        reason = " ".join(str(error).replace('in "<unicode string>",', "at").split())
        raise CalibrationError(f"cannot parse it: {reason:.300}") from None
    except RecursionError:
        raise CalibrationError("cannot parse it: it is nested too deeply") from None


class _TextLoader(yaml.BaseLoader):
    """Ignores all tags, OpenCV's included, and refuses a key that is given twice."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                raise ValueError(f"line {key.start_mark.line + 1} repeats the key {key.value!r}")
            seen.add(key.value)
        return mapping


def _from_xml(element: ElementTree.Element) -> Any:
    return {child.tag: _from_xml(child) for child in element} or element.text or ""


def _from_ost(text: str) -> list[dict[str, str]]:
    """One document for each `[image]` section; the section after it names the camera."""
    cameras: list[dict[str, list[str]]] = []
    values: list[str] = []
    for line in (line.partition("#")[0].strip() for line in text.splitlines()):
        if line == "[image]":
            cameras.append({})
        elif cameras and line.startswith("["):
            values = cameras[-1]["camera_name"] = [line.strip("[]")]
        elif cameras and line.lower() in _OST_KEYS:
            values = cameras[-1][line.lower()] = []
        else:
            values.append(line)
    documents = [{key: " ".join(lines) for key, lines in camera.items()} for camera in cameras]
    for document in documents:
        # The format names no model; its writer gives four coefficients for a fisheye alone.
        if len(document.get("distortion", "").split()) == 4:
            document["distortion_model"] = "equidistant"
    return documents


def _words(name: str, value: object, depth: int = 0) -> list[str]:
    if isinstance(value, str):
        return value.split()
    if not isinstance(value, list) or len(value) > _MAX_VALUES or depth > 1:
        raise CalibrationError(f"{name} must hold a matrix's numbers, got {reprlib.repr(value)}")
    words: list[str] = []
    for row in value:
        if len(words) <= _MAX_VALUES:  # aliases can repeat a long text at no cost to the file
            words += _words(name, row, depth + 1)
    return words


def _number(name: str, word: str) -> float:
    try:
        return float(word)
    except ValueError:
        raise CalibrationError(f"{name} must hold numbers, got {word!r:.40}") from None


def _plain(key: str) -> str:
    return re.sub(r"[^a-z0-9]", "", key.lower())
