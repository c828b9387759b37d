"""The two families of message classes, each behind `make(type_name, **fields)`."""

from array import array
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from hand_pose_ros.resources import MESSAGE_DEFINITIONS


def make_live(type_name: str, /, **fields: Any) -> Any:
    """A message that rclpy can publish."""
    return live_class(type_name)(**fields)


def make_stored(type_name: str, /, **fields: Any) -> Any:
    """A message that `typestore()` can write to a bag."""
    store = typestore()
    for name, description in store.fielddefs[type_name][1]:
        if name not in fields:
            fields[name] = _empty(description)
    return store.types[type_name](**fields)


def serialise(stored: Any) -> bytes:
    """As a ROS 2 bag holds it, and as an rclpy publisher takes it."""
    return bytes(typestore().serialize_cdr(stored, stored.__msgtype__))


def to_live(stored: Any) -> Any:
    """A message out of a ROS 1 or ROS 2 bag as one that rclpy can publish."""
    if isinstance(stored, np.ndarray):
        return array("B", stored.tobytes()) if stored.dtype == np.uint8 else stored.tolist()
    if isinstance(stored, list):
        return list(map(to_live, stored))
    if not hasattr(stored, "__msgtype__"):
        return stored
    kind = live_class(stored.__msgtype__)
    # ROS 1 has a header's `seq` besides, and writes a camera's matrices in capitals.
    fields = {name.lower(): value for name, value in vars(stored).items()}
    return kind(**{name: to_live(fields[name]) for name in kind.get_fields_and_field_types()})


@cache
def typestore() -> Typestore:
    """Jazzy's message types, which later distributions read too, and this package's."""
    store = get_typestore(Stores.ROS2_JAZZY)
    for file in sorted(MESSAGE_DEFINITIONS.glob("*.msg")):
        store.register(get_types_from_msg(file.read_text(), f"hand_pose_ros/msg/{file.stem}"))
    return store


@cache
def live_class(type_name: str) -> Any:
    package, _, name = type_name.split("/")
    return getattr(import_module(f"{package}.msg"), name)


def _empty(description: Any) -> Any:
    kind, detail = description
    if kind == Nodetype.NAME:
        return make_stored(detail)
    if kind == Nodetype.BASE:
        return "" if detail[0] == "string" else 0
    element, length = detail
    length = length if kind == Nodetype.ARRAY else 0
    if element[0] == Nodetype.BASE and element[1][0] != "string":
        return np.zeros(length, element[1][0])
    return [_empty(element) for _ in range(length)]
