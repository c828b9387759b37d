"""Turns tracked hands into safe commands for an arm, a gripper and a robot hand."""

from hand_pose_ros.teleop.controller import Command, State, Teleop
from hand_pose_ros.teleop.poses import Pose
from hand_pose_ros.teleop.settings import TeleopSettings
from hand_pose_ros.teleop.timing import Instant

__all__ = ["Command", "Instant", "Pose", "State", "Teleop", "TeleopSettings"]
