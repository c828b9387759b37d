"""What can be checked without `launch`, which no wheel holds."""

import re
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
import yaml
from ros_support import executable

from hand_pose_ros.nodes.settings import NodeSettings, PlaySettings
from hand_pose_ros.recordings import ReadOptions
from hand_pose_ros.recordings.camera_settings import CameraSettings
from hand_pose_ros.resources import CONFIG
from hand_pose_ros.tracking import TrackerSettings

LAUNCH = Path(__file__).resolve().parents[2] / "launch"
COMMON = ET.parse(LAUNCH / "include/common.launch.xml").getroot()


@pytest.mark.parametrize("name", ["stereo", "rgb", "replay"])
def test_a_launch_file_uses_only_variables_executables_and_parameters_that_exist(name):
    text = (LAUNCH / f"{name}.launch.xml").read_text()
    root = ET.fromstring(text)
    declared = {each.get("name") for each in [*root, *COMMON] if each.tag in {"arg", "let"}}
    assert set(re.findall(r"\$\(var (\w+)\)", text)) <= declared
    assert declared >= {"camera", "namespace", "params_file", "weights", "use_sim_time", "rviz"}

    for node in root.iter("node"):
        program = node.get("exec")
        assert program.startswith("$") or executable(program).exists()
        is_player = program == "play"
        models = (
            (PlaySettings, ReadOptions)
            if is_player
            else (NodeSettings, CameraSettings, TrackerSettings)
        )
        known = {"use_sim_time"}.union(*(model.model_fields for model in models))
        names = {param.get("name") for param in node.iter("param")}
        assert {each for each in names if not each.startswith("$")} <= known


def test_rviz_shows_the_trackers_topics():
    displays = yaml.safe_load((CONFIG / "hands.rviz").read_text())["Visualization Manager"]
    topics = {each["Topic"]["Value"] for each in displays["Displays"] if "Topic" in each}
    assert topics == {"hands/markers", "hands/overlay"}
