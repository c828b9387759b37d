"""Which reported hand is which true one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from hand_pose_ros.evaluation.columns import mean
from hand_pose_ros.geometry import Rig
from hand_pose_ros.geometry.arrays import Array, norm
from hand_pose_ros.recordings.poses import HandRecord

REACH = 0.25
"""Metres across the line of sight beyond which a hand is another hand. An error in depth, however
large, never parts a pair: it is scored."""
_APART = 1e12


def match_hands(true: Sequence[HandRecord], reported: Sequence[HandRecord]) -> dict[int, int]:
    """For each true hand that was found, by index, the reported hand nearest to it."""
    if not true or not reported:
        return {}
    costs = np.array([[_cost(one, other) for other in reported] for one in true])
    pairs = zip(*linear_sum_assignment(costs), strict=True)
    return {int(row): int(column) for row, column in pairs if costs[row, column] < _APART}


def with_pixels(hand: HandRecord, rig: Rig) -> HandRecord:
    if hand.pixels is not None or hand.joints is None:
        return hand
    return replace(hand, pixels=rig.eyes[0].project(hand.joints))


def image_size(pixels: Array) -> float:
    """The diagonal of the box around the known pixels; NaN unless two of them differ."""
    known = pixels[np.isfinite(pixels).all(axis=1)]
    return (float(norm(np.ptp(known, axis=0))) if len(known) else 0.0) or np.nan


def _cost(true: HandRecord, reported: HandRecord) -> float:
    if true.joints is not None and reported.joints is not None:
        distance = mean(norm(reported.joints - true.joints))
        if distance is not None:
            scale = norm(true.joints) / np.maximum(norm(reported.joints), 1e-9)
            # Rays that diverge meet behind the camera, still on the line of sight.
            ahead = reported.joints * np.copysign(scale, reported.joints[:, 2])[:, None]
            across = mean(norm(ahead - true.joints)) or 0.0
            return distance if min(across, distance) < REACH else _APART
    if true.pixels is not None and reported.pixels is not None:
        sizes = np.fmax(image_size(true.pixels), image_size(reported.pixels))
        distance = mean(norm(reported.pixels - true.pixels) / sizes)
        if distance is not None and distance < 0.5:
            return distance
    return _APART
