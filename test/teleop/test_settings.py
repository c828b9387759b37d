import pytest
import yaml
from pydantic import ValidationError

from hand_pose_ros.resources import CONFIG
from hand_pose_ros.teleop import Teleop, TeleopSettings


@pytest.mark.parametrize(
    "values",
    [
        {"workspace_min": (0, 0, 2)},
        {"workspace_max": (1, 1)},
        {"workspace_max": (1, 1, float("nan"))},
        {"max_speed": float("inf")},
        {"tool_frame": "base_link"},
        {"gripper_open": (1,)},
        {"gripper_open": (1,), "gripper_closed": (1,)},
        {"pinch_closed": 0.1},
        {"finger_model": "hand.urdf"},
        {"fingertips": ("a", "b")},
        {"locked_axes": ("w",)},
    ],
    ids=str,
)
def test_settings_that_make_no_sense_are_refused_by_name(values):
    with pytest.raises(ValidationError, match=next(iter(values))):
        TeleopSettings(**values)


@pytest.mark.parametrize("name", ["teleop", "sim_gripper", "sim_allegro"])
def test_the_shipped_parameter_files_load(name):
    file = yaml.safe_load((CONFIG / f"teleop/{name}.yaml").read_text())
    assert not Teleop(TeleopSettings(**file["/**/teleop"]["ros__parameters"])).engaged
