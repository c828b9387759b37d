"""Judges whether two eyes' views can be one hand, given the calibration."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from hand_pose_ros.geometry import Rig
from hand_pose_ros.geometry.arrays import Array, cross, norm, unit
from hand_pose_ros.geometry.crops import parallax_of
from hand_pose_ros.geometry.skeleton import TYPICAL_HAND_LENGTH
from hand_pose_ros.tracking.estimate import View
from hand_pose_ros.tracking.sighting import Sighting

POSSIBLE_HAND_LENGTHS = (0.105, 0.28)
"""From a small child's to a giant's, with room for the error of one frame."""
_MAX_ROW_OFFSET = 0.08
_MAX_ROW_SCATTER = 0.09
"""Both in hand lengths."""
_DISPARITY_SIGMA = 0.001
_DISPARITY_SIGMA_GROWTH = 0.006
"""Metres at a typical hand, and more for each radian between the eyes."""


class Verdict(Enum):
    SAME_HAND = auto()
    DIFFERENT_HANDS = auto()
    SWAPPED_EYES = auto()
    ROWS_APART = auto()
    IMPOSSIBLE_SIZE = auto()


@dataclass(frozen=True, kw_only=True, eq=False)
class Match:
    verdict: Verdict
    points: Array
    """The joints, triangulated."""
    row_errors: Array
    """(21,) radians between the two eyes' epipolar planes."""
    row_offset: float
    """The median of `row_errors`, in hand lengths."""
    hand_length: float
    """Metres, from the hand's distance and apparent size."""


def disparity_sighting(rig: Rig, match: Match) -> Sighting:
    """The ranges that a match gives.

    Near eyes see much the same picture and share most of their error, so disparity is far better
    than two separate sightings would suggest.
    """
    origin = rig.eyes[1].origin / 2
    offsets = match.points - origin
    ranges, parallax = (
        norm(offsets),
        parallax_of(rig, np.sort(match.points, axis=0)[len(offsets) // 2]),
    )
    nearness = match.hand_length / TYPICAL_HAND_LENGTH / _median(ranges)
    least = (_DISPARITY_SIGMA + _DISPARITY_SIGMA_GROWTH * parallax) * nearness
    # A joint whose rows disagree has been misplaced in one eye, and its disparity with it.
    sigma = np.hypot(least, match.row_errors - _median(match.row_errors))
    return Sighting(
        origin=origin,
        rays=offsets / ranges[:, None],
        ray_sigma=np.full(len(ranges), np.inf),
        log_ranges=np.log(ranges),
        range_sigma=sigma / parallax,
        has_scale=True,
    )


def match_views(rig: Rig, left: View, right: View) -> Match:
    along = unit(rig.eyes[1].origin)
    down = unit(cross(left.sighting.direction, along))
    axes = np.array([along, down, cross(along, down)]).T
    a, b = left.sighting.rays @ axes, right.sighting.rays @ axes
    off_baseline = (norm(a[:, 1:]) + norm(b[:, 1:])) / 2
    row_errors = (np.arctan2(a[:, 1], a[:, 2]) - np.arctan2(b[:, 1], b[:, 2])) * off_baseline
    apparent = (left.apparent_length + right.apparent_length) / 2
    row_offset = _median(row_errors) / apparent
    row_scatter = _median(np.abs(row_errors / apparent - row_offset))

    points = rig.triangulate(left.sighting.rays, right.sighting.rays)
    lengths = [
        view.apparent_length
        * _median(((points - view.eye.origin) * view.sighting.rays).sum(axis=1))
        for view in (left, right)
    ]
    hand_length = sum(lengths) / 2

    if row_scatter > _MAX_ROW_SCATTER or left.rightness * right.rightness < -0.8:
        verdict = Verdict.DIFFERENT_HANDS
    elif abs(row_offset) > _MAX_ROW_OFFSET:
        verdict = Verdict.ROWS_APART
    elif hand_length < 0:
        verdict = Verdict.SWAPPED_EYES
    elif not POSSIBLE_HAND_LENGTHS[0] <= hand_length <= POSSIBLE_HAND_LENGTHS[1]:
        verdict = Verdict.IMPOSSIBLE_SIZE
    else:
        verdict = Verdict.SAME_HAND
    return Match(
        verdict=verdict,
        points=points,
        row_errors=row_errors,
        row_offset=row_offset,
        hand_length=hand_length,
    )


def _median(values: Array) -> float:
    """For an odd count; `np.median` takes ten times as long."""
    return float(np.sort(values)[len(values) // 2])
