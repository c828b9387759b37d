"""Bags, folders, videos, cameras, data sets and pose files."""

from hand_pose_ros.recordings.opening import open_recording
from hand_pose_ros.recordings.options import ReadOptions
from hand_pose_ros.recordings.recording import Frame, Recording

__all__ = ["Frame", "ReadOptions", "Recording", "open_recording"]
