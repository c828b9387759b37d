"""Refines a stereo hand with Bi-Pose-REN."""

from collections.abc import Callable, Sequence

import numpy as np

from hand_pose_ros.geometry import Rig
from hand_pose_ros.geometry.arrays import Array, Image, norm
from hand_pose_ros.geometry.crops import parallax_of
from hand_pose_ros.geometry.skeleton import hand_length
from hand_pose_ros.networks import Network
from hand_pose_ros.networks.bi_pose_ren.regions import (
    CROP_SIZE,
    CROP_SPAN,
    aim_crops,
    cut_regions,
    likeness,
    sample_grey,
)
from hand_pose_ros.tracking.sighting import Sighting

type Refiner = Callable[[Rig, Sequence[Image], Array], Sighting | None]
"""From both images and a guide's joints to a better sighting; None where it cannot judge."""

_MAX_PARALLAX = 0.5
"""Radians between the eyes, beyond which the network has seen too few examples."""
_SIGMA_FROM_SCALE = np.array([0.8, 1.25])
"""From the network's mean errors to sigmas, along one axis of the image and in disparity."""


class FastRefiner:
    def __init__(self, network: Network) -> None:
        self._network = network

    def __call__(self, rig: Rig, images: Sequence[Image], joints: Array) -> Sighting | None:
        parallax = parallax_of(rig, joints.mean(axis=0))
        if parallax > _MAX_PARALLAX:
            return None
        crops = aim_crops(rig, joints)
        guide = crops.encode(joints)
        regions, centred = cut_regions(sample_grey(crops, images), guide)
        correction, log_scales, _ = self._network(
            regions[None], centred[None], np.array([[parallax]])
        )

        origin = rig.eyes[1].origin / 2
        offsets = crops.decode(guide + correction[0]) - origin
        ranges = norm(offsets)
        metres_per_pixel = CROP_SPAN * hand_length(joints) / CROP_SIZE
        sigmas = np.exp(log_scales[0]) * _SIGMA_FROM_SCALE * metres_per_pixel / ranges.mean()
        for eye in rig.eyes:
            sigmas[~eye.sees(joints)] *= 3
        return Sighting(
            origin=origin,
            rays=offsets / ranges[:, None],
            ray_sigma=sigmas[:, 0].copy(),
            log_ranges=np.log(ranges),
            range_sigma=sigmas[:, 1] / parallax,
            has_scale=True,
            likeness=likeness(regions),
        )
