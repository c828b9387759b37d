"""Finds, estimates, refines, fits and smooths hands."""

from typing import TYPE_CHECKING, Any

from hand_pose_ros.tracking.settings import TrackerSettings

if TYPE_CHECKING:
    from hand_pose_ros.tracking.tracker import HandTracker

__all__ = ["HandTracker", "TrackerSettings"]


def __getattr__(name: str) -> Any:
    # The tracker's libraries take a second to load, which `--help` should not wait for.
    if name != "HandTracker":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from hand_pose_ros.tracking.tracker import HandTracker

    return HandTracker
