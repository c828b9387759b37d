"""Command-line options generated from a typed settings object."""

import argparse
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from hand_pose_ros.errors import InputError


def add_options(parser: argparse.ArgumentParser, model: type[BaseModel], title: str) -> None:
    group = parser.add_argument_group(title, argument_default=argparse.SUPPRESS)
    for name, field in model.model_fields.items():
        default = f" Default: {field.default}." if field.default else ""
        text = f"{field.description}{default}".replace("%", "%%")
        group.add_argument(_option(name), help=text, **_form(name, field))


def settings_from[T: BaseModel](arguments: argparse.Namespace, model: type[T], **base: Any) -> T:
    """The options that were given, over `base`, over the model's defaults."""
    given = {name: value for name, value in vars(arguments).items() if name in model.model_fields}
    try:
        return model(**base | given)
    except ValidationError as error:
        first = error.errors()[0]
        option = _option(str(first["loc"][0]))
        raise InputError(f"{option}: {first['msg']}, got {first['input']!r}") from None


def _option(name: str) -> str:
    return "--" + name.replace("_", "-")


def _form(name: str, field: FieldInfo) -> dict[str, Any]:
    kind = field.annotation
    if kind is bool and not field.default:
        return {"action": "store_true"}
    if kind in (bool, bool | None):
        return {"action": argparse.BooleanOptionalAction}
    if get_origin(kind) is Literal:
        return {"choices": get_args(kind)}
    if get_origin(kind) is tuple:
        return {"nargs": "+", "type": Path, "metavar": "FILE"}
    if kind is str:
        return {"metavar": "PATH" if name == "weights" else "NAME"}
    return {"type": kind, "metavar": "N"}
