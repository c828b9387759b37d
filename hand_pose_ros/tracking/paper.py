"""Runs a checkpoint of Bi-Pose-REN's `paper` configuration in the tracker."""

from collections.abc import Sequence

import numpy as np

from hand_pose_ros.geometry import Rig
from hand_pose_ros.geometry.arrays import Array, Image, norm
from hand_pose_ros.geometry.crops import parallax_of
from hand_pose_ros.geometry.skeleton import JOINT_COUNT
from hand_pose_ros.networks import Network
from hand_pose_ros.networks.bi_pose_ren.paper_crops import (
    JOINTS,
    TEST_SPAN,
    network_input,
    segment,
)
from hand_pose_ros.tracking.sighting import Sighting


class PaperRefiner:
    """Sights the wrist and fingertips of a bright hand on a dark ground.

    The guide only says which bright region is this hand: the pose starts from the Init Net's.
    """

    def __init__(self, network: Network) -> None:
        self._network = network

    def __call__(self, rig: Rig, images: Sequence[Image], joints: Array) -> Sighting | None:
        found = segment(rig, images, near=joints)
        if found is None:
            return None
        window, pictures = found
        if not window.holds(joints[JOINTS]):
            return None
        (labels,), (label_sigma,) = self._network(network_input(pictures)[None])
        points = joints.copy()
        points[JOINTS] = window.decode(labels)
        if not window.holds(points[JOINTS]):
            return None

        origin = rig.eyes[1].origin / 2
        ranges = norm(points - origin)
        column, disparity, row = label_sigma.T * TEST_SPAN / norm(window.centre - origin)
        ray_sigma, range_sigma = np.full((2, JOINT_COUNT), np.inf)
        ray_sigma[JOINTS] = np.sqrt((column**2 + row**2) / 2)
        range_sigma[JOINTS] = disparity / parallax_of(rig, window.centre)
        return Sighting(
            origin=origin,
            rays=(points - origin) / ranges[:, None],
            ray_sigma=ray_sigma,
            log_ranges=np.log(ranges),
            range_sigma=range_sigma,
            has_scale=True,
        )
