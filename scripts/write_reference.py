"""Rewrites the parameter tables in the manual from the settings."""

import re
from collections.abc import Collection
from pathlib import Path

from pydantic import BaseModel

from hand_pose_ros.nodes import settings as nodes
from hand_pose_ros.nodes.reference import parameter_table
from hand_pose_ros.nodes.teleop_settings import SimSettings, TeleopNodeSettings
from hand_pose_ros.recordings import camera_settings as cameras
from hand_pose_ros.tracking import settings as tracking

DOCS = Path(__file__).resolve().parents[1] / "docs"
PAGES = (DOCS / "nodes.md", DOCS / "teleoperation.md")
MODELS: dict[type[BaseModel], Collection[str]] = {
    tracking.TrackerSettings: tracking.FIXED_AT_START,
    cameras.CameraSettings: cameras.FIXED_AT_START,
    nodes.NodeSettings: nodes.NODE_FIXED_AT_START,
    nodes.PlaySettings: nodes.PLAY_FIXED_AT_START,
    TeleopNodeSettings: TeleopNodeSettings.model_fields,
    SimSettings: SimSettings.model_fields,
}


def with_current_tables(page: str) -> str:
    tables = {
        model.__name__: parameter_table(model, read_only=fixed) for model, fixed in MODELS.items()
    }
    return re.sub(
        r"<!-- (\w+Settings) -->.*?<!-- end -->",
        lambda marked: f"<!-- {marked[1]} -->\n{tables[marked[1]]}\n<!-- end -->",
        page,
        flags=re.DOTALL,
    )


if __name__ == "__main__":
    for file in PAGES:
        file.write_text(with_current_tables(file.read_text()))
