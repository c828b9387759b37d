"""Estimates a hand's joints in one eye's crop."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hand_pose_ros.geometry.arrays import Array, Image, norm, unit
from hand_pose_ros.geometry.crops import Crop
from hand_pose_ros.geometry.rig import Eye
from hand_pose_ros.geometry.skeleton import (
    TYPICAL_HAND_LENGTH,
    bone_lengths,
)
from hand_pose_ros.networks import Network
from hand_pose_ros.networks.four_ch_net import SIZE
from hand_pose_ros.networks.four_ch_net.framing import as_colour, frame_hand
from hand_pose_ros.tracking.sighting import Sighting

type Images = Mapping[Eye, Image]
"""The eyes that delivered an image, in the rig's order."""

TYPICAL_BONE_TOTAL = 0.80
"""The sum of a typical hand's 20 bones."""

_SIGMA_FROM_SCALE = np.array([0.8, 2.0])
"""From the network's mean errors to sigmas, along one axis of the image and in depth."""


@dataclass(frozen=True, kw_only=True, eq=False)
class View:
    """One hand as one eye sees it."""

    crop: Crop
    sighting: Sighting
    presence: float
    rightness: float
    """From -1 for surely a left hand to 1 for surely a right one."""
    apparent_length: float
    """The angle that the hand would span if it lay flat and faced the camera."""
    mask: Array | None
    """Logits that cover the crop, positive on the hand; None in a view that has been moved."""

    @property
    def is_fresh(self) -> bool:
        return self.mask is not None

    @property
    def eye(self) -> Eye:
        return self.crop.eye

    @cached_property
    def own_crop(self) -> Crop:
        """The crop that frames the joints as they were found."""
        return frame_hand(self.eye, self.sighting.rays)

    @property
    def rough_joints(self) -> Array:
        """The joints, if the hand is of a typical size."""
        return self.sighting.points(TYPICAL_BONE_TOTAL)

    def moved(self, before: Array, after: Array) -> "View":
        """The view, with its errors, after the hand has gone from one set of joints to another."""
        old, new, seen = before - self.eye.origin, after - self.eye.origin, self.sighting
        rays = unit(seen.rays + unit(new) - unit(old))
        log_ranges = seen.log_ranges + np.log(norm(new) / norm(old))
        return replace(self, sighting=replace(seen, rays=rays, log_ranges=log_ranges), mask=None)

    def distance_to(self, rays: Array) -> float:
        """The joints' mean distance from other rays of the same eye, in hand lengths."""
        return float(norm(self.sighting.rays - rays).mean()) / self.apparent_length


type Estimator = Callable[[Sequence[Crop], Images], list[View]]


class FastEstimator:
    def __init__(self, network: Network) -> None:
        self._network = network

    def __call__(self, crops: Sequence[Crop], images: Images) -> list[View]:
        if not crops:
            return []
        pictures = np.array([as_colour(crop.sample(images[crop.eye])) for crop in crops])
        return list(map(_view, crops, *self._network(pictures)))


def _view(crop: Crop, pose: Array, log_scales: Array, beliefs: Array, mask: Array) -> View:
    eye, pose, (presence, right) = crop.eye, pose.astype(float), beliefs.tolist()
    rays = crop.rays(pose[:, :2] + (SIZE - 1) / 2)
    log_ranges = (pose[:, 2] - pose[:, 2].mean()) * crop.pixel_angle
    nearness = bone_lengths(rays * np.exp(log_ranges)[:, None]).sum() / TYPICAL_BONE_TOTAL

    ray_sigma, range_sigma = (np.exp(log_scales) * _SIGMA_FROM_SCALE * crop.pixel_angle).T.copy()
    # The network guesses at joints beyond the image's edge.
    ray_sigma[~eye.sees(eye.origin + rays)] *= 3
    return View(
        crop=crop,
        sighting=Sighting(
            origin=eye.origin,
            rays=rays,
            ray_sigma=ray_sigma,
            log_ranges=log_ranges,
            range_sigma=range_sigma,
            has_scale=False,
        ),
        presence=presence,
        rightness=2 * right - 1,
        apparent_length=float(TYPICAL_HAND_LENGTH * nearness),
        mask=mask,
    )
