"""What a settings model says about its fields, for ROS descriptors and for the manual."""

import json
from collections.abc import Collection, Iterator
from enum import Enum
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python


def leaf_fields(model: type[BaseModel]) -> Iterator[tuple[str, FieldInfo]]:
    """Every field by its parameter name, which has dots where models nest."""
    for name, field in model.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            yield from ((f"{name}.{leaf}", each) for leaf, each in leaf_fields(field.annotation))
        else:
            yield name, field


def bounds(field: FieldInfo) -> tuple[Any, Any]:
    """The lowest and highest value, None where there is no limit."""

    def limit(*kinds: str) -> Any:
        limits = (getattr(rule, kind, None) for rule in field.metadata for kind in kinds)
        return next((each for each in limits if each is not None), None)

    return limit("ge", "gt"), limit("le", "lt")


def allowed_values(field: FieldInfo) -> str:
    """The choices or the range in words; empty where any value of the type will do."""
    kind = field.annotation
    if get_origin(kind) is Literal:
        return ", ".join(map(str, get_args(kind)))
    if isinstance(kind, type) and issubclass(kind, Enum):
        return ", ".join(str(member.value) for member in kind)
    low, high = bounds(field)
    if low is None:
        return "" if high is None else f"up to {high:g}"
    return f"from {low:g}" if high is None else f"{low:g} to {high:g}"


def parameter_table(model: type[BaseModel], *, read_only: Collection[str] = ()) -> str:
    """The model's parameters as a Markdown table."""
    rows = ["| Parameter | Default | Values | Live | Meaning |", "|---|---|---|---|---|"]
    for name, field in leaf_fields(model):
        value = None if field.is_required() else field.get_default(call_default_factory=True)
        default = "" if value in (None, "", ()) else f"`{json.dumps(to_jsonable_python(value))}`"
        live = "no" if name in read_only or name.split(".")[0] in read_only else "yes"
        cells = [f"`{name}`", default.replace('"', ""), allowed_values(field), live]
        rows.append(f"| {' | '.join(cells)} | {field.description} |")
    return "\n".join(rows)
