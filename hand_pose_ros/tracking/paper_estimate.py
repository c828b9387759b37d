"""Runs a checkpoint of 4CHNet's `paper` configuration in the tracker."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.geometry.crops import Crop
from hand_pose_ros.networks import Network
from hand_pose_ros.networks.four_ch_net.paper_poses import peaks
from hand_pose_ros.networks.loc_seg.inputs import fitting, warped
from hand_pose_ros.tracking.estimate import Estimator, Images, View


class PaperEstimator:
    """Replaces the joints that another estimator found.

    That one still says whether there is a hand and of which side, which the paper's network cannot.
    """

    def __init__(self, network: Network, size: int, *, other: Estimator) -> None:
        self._network, self._size, self._other = network, (size, size), other

    def __call__(self, crops: Sequence[Crop], images: Images) -> list[View]:
        return [self._with_own_joints(view, images) for view in self._other(crops, images)]

    def _with_own_joints(self, view: View, images: Images) -> View:
        crop, mirror = view.crop, 1 if view.rightness >= 0 else -1
        picture = crop.sample(images[crop.eye])
        picture = warped(picture, fitting(picture, self._size), self._size)[:, ::mirror]
        (heatmaps,), (relative,), (sigmas,) = self._network(picture[None])

        places = peaks(heatmaps)
        # The normalised pose has no size, so it takes that of the 2D joints.
        depths = relative[:, 2] * _extent(places) / max(_extent(relative[:, :2]), 1e-6)
        side_angle = crop.size * crop.pixel_angle
        ray_sigma, range_sigma = side_angle * sigmas.T.astype(float, order="C")
        sighting = replace(
            view.sighting,
            rays=crop.rays(places * (mirror, 1) * crop.size + (crop.size - 1) / 2),
            ray_sigma=ray_sigma,
            log_ranges=(depths - depths.mean()).astype(float).clip(-1, 1) * side_angle,
            range_sigma=range_sigma,
        )
        return replace(view, sighting=sighting)


def _extent(points: Array) -> float:
    return float(np.sqrt(points.var(axis=0).sum()))
