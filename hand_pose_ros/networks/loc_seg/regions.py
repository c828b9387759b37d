"""The hands in a mask of the `paper` LocSeg."""

from typing import NamedTuple

import cv2
import numpy as np

from hand_pose_ros.geometry.arrays import Array

_SMALLEST_SHARE = 0.0005
"""Of the image's area."""


class Region(NamedTuple):
    """A bounding box, in the mask's pixels."""

    centre: Array
    side: float
    """The longer one."""


def hand_regions(scores: Array) -> list[Region]:
    """The connected regions in which the hand's score leads, the surest first."""
    lead = scores[1] - scores[0]
    count, labels, stats, _ = cv2.connectedComponentsWithStats((lead > 0).astype(np.uint8))
    large = [label for label in range(1, count) if stats[label, 4] >= _SMALLEST_SHARE * lead.size]
    large.sort(key=lambda label: -lead[labels == label].max())
    return [Region(box[:2] + (box[2:4] - 1) / 2, float(box[2:4].max())) for box in stats[large]]
