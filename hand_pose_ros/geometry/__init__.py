"""Cameras, the rig, crops and the hand skeleton."""

from hand_pose_ros.geometry.camera import Camera
from hand_pose_ros.geometry.hand import DepthSource, Hand, Side
from hand_pose_ros.geometry.lenses import Lens
from hand_pose_ros.geometry.rig import Rig

__all__ = ["Camera", "DepthSource", "Hand", "Lens", "Rig", "Side"]
