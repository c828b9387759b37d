"""Guide poses that are as wrong as the tracker's are."""

import numpy as np
from numpy.random import Generator

from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.geometry.skeleton import FINGER_JOINTS, JOINT_COUNT, PALM

_ALONG_FINGER = np.array([0.0, 0.4, 0.75, 1.0])[:, None]
_LOST_FINGER_SHARE = 0.3
_SWAP_SHARE = 0.06
_MERGE_SHARE = 0.08
"""The Init Net tends to lay a bent finger along its straight neighbour."""
_LOST_HAND_SHARE = 0.02
"""These teach the network to doubt a guide that has no hand under it."""


def wrong_guide(truth: Array, parallax: float, rng: Generator) -> Array:
    """Stereo coordinates (21, 3) near `truth`, in crop pixels of about 1.7 mm."""
    sideways = np.exp(rng.normal(0, 0.35))
    # Between near eyes the skeleton limits the error in depth; between far ones the images do.
    in_depth = min(7 * parallax, 1.0) * np.exp(rng.normal(-0.2, 0.5))
    scale = np.array([sideways, sideways, in_depth])

    centred = truth[:, :2] - truth[:, :2].mean(axis=0)
    whole = rng.normal(0, (1.0, 1.0, 1.3 / scale[2] * np.exp(rng.normal(-0.4, 0.6))))
    error = whole + centred @ rng.normal(0, 0.018, (2, 3))
    error += rng.normal(0, (0.8, 0.8, 0.25), (JOINT_COUNT, 3))
    error[[*PALM, 1]] += rng.normal(0, (1.6, 1.6, 0.3), (len(PALM) + 1, 3))
    error[FINGER_JOINTS] += _ALONG_FINGER * rng.standard_t(4, (5, 1, 3)) * (1.2, 1.2, 0.7)
    error[FINGER_JOINTS[:, 1:]] += rng.normal(0, (0.7, 0.7, 0.3), (5, 1, 3))
    guide = truth + error * scale

    if rng.random() < _LOST_FINGER_SHARE:
        finger = FINGER_JOINTS[rng.integers(5)]
        guide[finger] += _ALONG_FINGER * rng.normal(0, (6, 6, 12 * min(parallax, 0.25)))
    if rng.random() < _SWAP_SHARE:
        first = rng.integers(1, 4)
        pair = FINGER_JOINTS[[first, first + 1], 1:]
        guide[pair] = guide[pair[::-1]]
    if rng.random() < _MERGE_SHARE:
        first = rng.integers(1, 4)
        lost, kept = FINGER_JOINTS[rng.permutation([first, first + 1])]
        guide[lost] += np.sqrt(_ALONG_FINGER) * rng.uniform(0.8, 1) * (guide[kept] - guide[lost])
    if rng.random() < _LOST_HAND_SHARE:
        guide += rng.normal(0, (14, 14, 3))
    return guide
