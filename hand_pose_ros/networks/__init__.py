"""The networks, their weights, and the engines that run them. Importing this loads no torch."""

from hand_pose_ros.networks.loading import Device, Network, load_network

__all__ = ["Device", "Network", "load_network"]
