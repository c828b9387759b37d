"""Command lines that start the installed nodes, where there is no `ros2 run`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ament_index_python import get_package_prefix

from hand_pose_ros.nodes.frame_publisher import IMAGE_TOPICS


def node_command(
    executable: str,
    parameters: Mapping[str, Any] | None = None,
    remappings: Mapping[str, str] | None = None,
) -> list[str]:
    program = Path(get_package_prefix("hand_pose_ros"), "lib", "hand_pose_ros", executable)
    command = [str(program), "--ros-args"]
    for name, value in (parameters or {}).items():
        # ROS reads values as YAML, of which JSON is the unambiguous part.
        command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    for old, new in (remappings or {}).items():
        command += ["-r", f"{old}:={new}"]
    return command


def tracker_command(*, stereo: bool, **parameters: Any) -> list[str]:
    """A tracker on the topics of a `FramePublisher`."""
    topics = dict(zip(("left_topic", "right_topic"), IMAGE_TOPICS, strict=True))
    return node_command("stereo_tracker" if stereo else "rgb_tracker", topics | parameters)
