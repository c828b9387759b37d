"""Finds hands in a whole image with LocSeg."""

from collections.abc import Callable

import numpy as np

from hand_pose_ros.geometry.arrays import Array, Image, norm
from hand_pose_ros.geometry.crops import Crop
from hand_pose_ros.geometry.rig import Eye
from hand_pose_ros.networks import Network
from hand_pose_ros.networks.four_ch_net import SIZE
from hand_pose_ros.networks.loc_seg.inputs import FAST_SIZE, PAPER_FILL, fitting, warped
from hand_pose_ros.networks.loc_seg.palms import likely_palms
from hand_pose_ros.networks.loc_seg.regions import hand_regions

type Finder = Callable[[Eye, Image], list[Crop]]
"""Gives a crop around each likely hand, the likeliest first."""

# How 4CHNet expects a hand to be framed, in sizes of the palm's box or of the hand's.
_SIDE_FROM_PALM, _ADVANCE_FROM_PALM = 2.6, 0.5
_SIDE_FROM_HAND = 1.5
_UP = np.array([0.0, -1.0])


class FastFinder:
    def __init__(self, network: Network) -> None:
        self._network = network

    def __call__(self, eye: Eye, image: Image) -> list[Crop]:
        view = fitting(image, FAST_SIZE)
        (offsets,), (logits,), _ = self._network(warped(image, view, FAST_SIZE)[None])
        crops = []
        for palm in likely_palms(offsets, logits):
            corners = np.reshape(palm.box, (2, 2))
            side = np.ptp(corners, axis=0).max()
            up = palm.keypoints[2] - palm.keypoints[0]
            up = up / max(norm(up), 1e-6)
            centre = corners.mean(axis=0) + _ADVANCE_FROM_PALM * side * up
            crops += _crop(eye, view, centre, _SIDE_FROM_PALM * side * up)
        return crops


class PaperFinder:
    """A mask does not tell where the fingers point, so its crops are upright in the image."""

    def __init__(self, network: Network, size: tuple[int, int]) -> None:
        self._network, self._size = network, size

    def __call__(self, eye: Eye, image: Image) -> list[Crop]:
        view = fitting(image, self._size, centred=False)
        [(scores,)] = self._network(warped(image, view, self._size, fill=PAPER_FILL)[None])
        return [
            crop
            for region in hand_regions(scores)
            for crop in _crop(eye, view, region.centre, _SIDE_FROM_HAND * region.side * _UP)
        ]


def _crop(eye: Eye, view: Array, centre: Array, height: Array) -> list[Crop]:
    """The crop for a square in the network's pixels; none if it lies beyond the lens's field."""
    marks = centre + np.array([[0], [0.25], [-0.25]]) * height
    forward, upper, lower = eye.rays((marks - view[:, 2]) / view[0, 0])
    span = 2 * float(norm(upper - lower))
    if not span > 1e-3:
        return []
    return [Crop.aimed(eye, forward=forward, up=upper - lower, span=span, size=SIZE)]
