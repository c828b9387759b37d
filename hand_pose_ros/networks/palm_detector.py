"""Finds palms with MediaPipe's pretrained detector."""

from typing import Literal, NamedTuple

import numpy as np

from hand_pose_ros.geometry.arrays import Array, Image
from hand_pose_ros.networks.loading import Device, load_network

_SIZE = 192
_SAME_PALM_OVERLAP = 0.3


def anchor_centres(width: int, height: int) -> Array:
    """(n, 2) pixels, in the order of the network's outputs for an image of this size."""
    return np.concatenate(
        [
            (np.indices((width // stride, height // stride)).T.reshape(-1, 2) + 0.5).repeat(
                count, 0
            )
            * stride
            - 0.5
            for stride, count in [(8, 2), (16, 6)]
        ]
    )


_ANCHORS = anchor_centres(_SIZE, _SIZE)


class Palm(NamedTuple):
    """In the input's pixels, (0, 0) being the centre of the top left one."""

    score: float
    box: Array
    """Left, top, right, bottom."""
    keypoints: Array
    """(7, 2) at the joints in `PalmDetector.JOINTS`."""


class PalmDetector:
    SIZE = _SIZE
    JOINTS = (0, 5, 9, 13, 17, 1, 2)
    """The wrist, the four knuckles from index to little, and the thumb's first two joints."""

    def __init__(
        self, *, size: Literal["full", "lite"] = "full", device: Device = "auto", threads: int = 2
    ) -> None:
        self._network = load_network(f"palm_detection_{size}", device=device, threads=threads)

    def __call__(self, image: Image, *, min_score: float = 0.5) -> list[Palm]:
        """The palms in a BGR image `SIZE` pixels square, best first."""
        (offsets,), (logits,) = self._network(image[None])
        return decode_palms(offsets, logits, min_score=min_score)


def decode_palms(
    offsets: Array, logits: Array, *, min_score: float, anchors: Array = _ANCHORS
) -> list[Palm]:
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
