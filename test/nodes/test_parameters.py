from typing import Literal

import pytest
from pydantic import BaseModel, Field, model_validator
from rclpy.parameter import Parameter
from ros_support import Probe

from hand_pose_ros.errors import InputError
from hand_pose_ros.nodes.parameters import Parameters, report_unknown


class Limits(BaseModel):
    corner: tuple[float, float] = (0.0, 1.0)
    names: list[str] = []


class Settings(BaseModel):
    speed: float = Field(default=0.5, gt=0, le=2, description="Metres a second.")
    top_speed: float = 2.0
    mode: Literal["twist", "pose"] = "twist"
    rectified: bool | None = None
    limits: Limits = Limits()

    @model_validator(mode="after")
    def _ordered(self):
        if self.speed > self.top_speed:
            raise ValueError("speed is above top_speed")
        return self


def change(node, name, value):
    return node.set_parameters([Parameter(name, value=value)])[0]


def test_parameters_are_described_and_ranged():
    with Probe() as probe:
        Parameters(probe.node, Settings, read_only={"mode"})
        speed, mode = probe.node.describe_parameters(["speed", "mode"])
    assert speed.description == "Metres a second."
    assert speed.floating_point_range[0].to_value == 2
    assert (mode.additional_constraints, mode.read_only) == ("twist, pose", True)


def test_integers_serve_for_floats_at_start_and_later():
    changes = []
    with Probe(parameters={"speed": 1, "limits.corner": [2, 3]}) as probe:
        settings = Parameters(probe.node, Settings, on_change=changes.append)
        assert (settings.value.speed, settings.value.limits.corner) == (1.0, (2.0, 3.0))
        assert change(probe.node, "speed", 2).successful
        assert probe.node.get_parameter("speed").type_ == Parameter.Type.DOUBLE
    assert [each.speed for each in changes] == [2.0]


def test_unset_and_empty_parameters_can_be_set():
    with Probe() as probe:
        settings = Parameters(probe.node, Settings)
        assert change(probe.node, "rectified", True).successful
        assert change(probe.node, "limits.names", ["a"]).successful
    assert (settings.value.rectified, settings.value.limits.names) == (True, ["a"])


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("speed", 3, "speed"),
        ("speed", 0.0, "greater than 0"),
        ("speed", float("nan"), "speed"),
        ("top_speed", 0.1, "above top_speed"),
        ("mode", "pose", "read-only"),
    ],
)
def test_a_bad_change_is_refused_and_changes_nothing(name, value, reason):
    with Probe() as probe:
        settings = Parameters(probe.node, Settings, read_only={"mode"})
        result = change(probe.node, name, value)
    assert not result.successful
    assert reason in result.reason
    assert settings.value == Settings()


def test_a_bad_value_at_start_is_named():
    with (
        Probe(parameters={"mode": "fly"}) as probe,
        pytest.raises(InputError, match=r"mode.*'fly'"),
    ):
        Parameters(probe.node, Settings)


def test_given_values_beat_defaults_unless_empty():
    with Probe(parameters={"speed": 1.5, "mode": ""}) as probe:
        settings = Parameters(probe.node, Settings, defaults={"speed": 1.0, "mode": "pose"})
    assert (settings.value.speed, settings.value.mode) == (1.5, "pose")


def test_a_misspelt_parameter_is_reported_with_the_nearest_name():
    with Probe(parameters={"top_sped": 1.0, "use_sim_time": False}) as probe:
        Parameters(probe.node, Settings)
        (warning,) = report_unknown(probe.node)
    assert "'top_sped'" in warning
    assert "'top_speed'" in warning
