"""The networks, their weights, and the engines that run them. Importing this loads no torch."""

from hand_pose_ros.networks.landmark_estimator import LandmarkEstimator, Landmarks
from hand_pose_ros.networks.loading import Device, Network, load_network
from hand_pose_ros.networks.palm_detector import Palm, PalmDetector

__all__ = [
    "Device",
    "LandmarkEstimator",
    "Landmarks",
    "Network",
    "Palm",
    "PalmDetector",
    "load_network",
]
