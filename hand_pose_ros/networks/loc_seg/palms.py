"""The palms in the outputs of the `fast` LocSeg."""

from typing import NamedTuple

import numpy as np

from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.networks.loc_seg.inputs import FAST_SIZE

PALM_JOINTS = (0, 5, 9, 13, 17, 1, 2)
"""The wrist, the four knuckles from index to little, and the thumb's first two joints."""
_MIN_SCORE = 0.4
_SAME_PALM_OVERLAP = 0.3


def anchor_centres(width: int, height: int) -> Array:
    """(n, 2) pixels, in the order of the network's outputs for an image of this size."""
    levels = []
    for stride, count in [(8, 2), (16, 6)]:
        cells = np.indices((width // stride, height // stride)).T.reshape(-1, 2)
        levels.append((cells.repeat(count, axis=0) + 0.5) * stride - 0.5)
    return np.concatenate(levels)


ANCHORS = anchor_centres(*FAST_SIZE)


class Palm(NamedTuple):
    """In the input's pixels, (0, 0) being the centre of the top left one."""

    score: float
    box: Array
    """Left, top, right, bottom."""
    keypoints: Array
    """(7, 2) at the joints in `PALM_JOINTS`."""


def likely_palms(offsets: Array, logits: Array) -> list[Palm]:
    return decode_palms(offsets, logits, min_score=_MIN_SCORE, anchors=ANCHORS)


def decode_palms(offsets: Array, logits: Array, *, min_score: float, anchors: Array) -> list[Palm]:
    """Each palm is the mean, weighted by score, of the anchors that overlap its best one."""
    scores = (1 + np.tanh(logits / 2)) / 2
    offsets = offsets.reshape(-1, 9, 2)
    kept = np.flatnonzero((scores >= min_score) & (offsets[:, 1] > 0).all(axis=1))
    kept = kept[np.argsort(-logits[kept])]
    scores, offsets, anchors = scores[kept], offsets[kept], anchors[kept]
    centres, halves = anchors + offsets[:, 0], offsets[:, 1] / 2
    boxes = np.hstack([centres - halves, centres + halves])
    keypoints = anchors[:, None] + offsets[:, 2:]

    palms = []
    while len(scores):
        same = _overlaps(boxes[0], boxes) > _SAME_PALM_OVERLAP
        same[0] = True
        weights = scores[same] / scores[same].sum()
        points = np.tensordot(weights, keypoints[same], axes=1)
        palms.append(Palm(float(scores[0]), weights @ boxes[same], points))
        scores, boxes, keypoints = scores[~same], boxes[~same], keypoints[~same]
    return palms


def _overlaps(box: Array, boxes: Array) -> Array:
    """Intersection over union."""
    sides = np.minimum(box[2:], boxes[:, 2:]) - np.maximum(box[:2], boxes[:, :2])
    common = sides.clip(min=0).prod(axis=1)
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
    return common / (areas + (box[2:] - box[:2]).prod() - common)
