"""ROS parameters made from a pydantic model, which alone says what is valid."""

import difflib
import sys
from array import array
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from hand_pose_ros.errors import InputError
from hand_pose_ros.nodes.reference import allowed_values, bounds, leaf_fields


class Parameters[Model: BaseModel]:
    """Declares a model's fields on a node, nested ones with dots; `value` is always valid.

    `defaults` replace the model's own. An empty string given at start counts as not given, because
    that is all that a launch file can say for an argument that was left out. `check` may refuse a
    change by raising `InputError`.
    """

    def __init__(
        self,
        node: Node,
        model: type[Model],
        *,
        read_only: Collection[str] = (),
        defaults: Mapping[str, Any] | None = None,
        check: Callable[[Model], object] | None = None,
        on_change: Callable[[Model], None] | None = None,
    ) -> None:
        self._model = model
        self._fields = dict(leaf_fields(model))
        self._further_check, self._on_change = check, on_change
        given = {**(defaults or {}), **given_parameters(node)}
        self.value = self._validate({name: given[name] for name in given if name in self._fields})

        for name, value in _flatten(self.value).items():
            descriptor = _describe(self._fields[name], value)
            descriptor.read_only = name in read_only or name.split(".")[0] in read_only
            node.declare_parameter(name, value, descriptor, ignore_override=True)
        node.add_pre_set_parameters_callback(self._convert)
        node.add_on_set_parameters_callback(self._check)
        node.add_post_set_parameters_callback(self._apply)

    def _validate(self, values: Mapping[str, Any]) -> Model:
        nested: dict[str, Any] = {}
        for name, value in values.items():
            *groups, leaf = name.split(".")
            group = nested
            for key in groups:
                group = group.setdefault(key, {})
            group[leaf] = value
        try:
            return self._model.model_validate(nested)
        except ValidationError as error:
            raise InputError("; ".join(_explain(error))) from None

    def _with(self, parameters: list[Parameter]) -> Model:
        changes = {each.name: each.value for each in parameters if each.name in self._fields}
        return self._validate(_flatten(self.value) | changes)

    def _convert(self, parameters: list[Parameter]) -> list[Parameter]:
        """Let `1` serve for `1.0` before rclpy compares types."""
        current = _flatten(self.value)
        return [
            Parameter(each.name, value=_like(current[each.name], each.value))
            if each.name in current
            else each
            for each in parameters
        ]

    def _check(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            changed = self._with(parameters)
            if self._further_check and changed != self.value:
                self._further_check(changed)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _apply(self, parameters: list[Parameter]) -> None:
        previous, self.value = self.value, self._with(parameters)
        if self._on_change and self.value != previous:
            self._on_change(self.value)


def given_parameters(node: Node) -> dict[str, Any]:
    """What the command line and parameter files gave, whether declared or not."""
    # rclpy shows undeclared parameters nowhere else.
    given = node._parameter_overrides
    return {name: each.value for name, each in given.items() if each.value not in ("", None)}


def report_unknown(node: Node) -> list[str]:
    """Warn of each given parameter that the node has not declared, and return the warnings."""
    declared = list(node.get_parameters_by_prefix(""))
    warnings = []
    for name in sorted(given_parameters(node).keys() - declared):
        nearest = difflib.get_close_matches(name, declared, n=1, cutoff=0)[0]
        warnings.append(f"unknown parameter '{name}' is ignored; the nearest is '{nearest}'")
        node.get_logger().warning(warnings[-1])
    return warnings


def _like(example: Any, value: Any) -> Any:
    if isinstance(example, list) and example and isinstance(value, list | array):
        return [_like(example[0], each) for each in value]
    return float(value) if isinstance(example, float) and type(value) is int else value


def _flatten(settings: BaseModel) -> dict[str, Any]:
    dumped = settings.model_dump(mode="json")
    values = {}
    for name, _ in leaf_fields(type(settings)):
        value = dumped
        for key in name.split("."):
            value = value[key]
        values[name] = value
    return values


def _explain(error: ValidationError) -> Iterator[str]:
    for problem in error.errors():
        message = problem["msg"].removeprefix("Value error, ")
        name = ".".join(map(str, problem["loc"]))
        if problem["type"] == "missing":
            yield f"parameter '{name}' must be given"
        else:
            yield f"parameter '{name}': {message}, got {problem['input']!r}" if name else message


def _describe(field: FieldInfo, value: Any) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(
        description=field.description or "",
        additional_constraints=allowed_values(field),
        # ROS cannot tell the type of what is unset or empty.
        dynamic_typing=value in (None, []),
    )
    low, high = bounds(field)
    if (low, high) == (None, None):
        return descriptor
    limit = sys.maxsize
    low, high = -limit if low is None else low, limit if high is None else high
    if isinstance(value, float):
        span = FloatingPointRange(from_value=float(low), to_value=float(high))
        descriptor.floating_point_range = [span]
    elif isinstance(value, int):
        descriptor.integer_range = [IntegerRange(from_value=int(low), to_value=int(high))]
    return descriptor
