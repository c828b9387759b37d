"""A bad frame as the report shows it: a small JPEG of the hands, under their skeletons."""

import base64
import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from hand_pose_ros.evaluation.worst_frames import BadFrame
from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.geometry.skeleton import BONES
from hand_pose_ros.recordings.poses import HandRecord

SIZE = 360

_MARGIN = 1.5
_SMALLEST_VIEW = 96


@dataclass(frozen=True)
class Picture:
    caption: str
    jpeg: str
    """In base 64."""
    true_path: str
    reported_path: str


def picture(bad: BadFrame) -> Picture:
    corner, side = _view(bad)
    scale = SIZE / side
    image = cv2.warpAffine(
        bad.frame.left, np.column_stack([np.eye(2), -corner]) * scale, (SIZE, SIZE)
    )
    _, jpeg = cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, 80))
    true, reported = (_skeletons(hands, corner, scale) for hands in (bad.truth, bad.hands))
    return Picture(_caption(bad), base64.b64encode(jpeg.tobytes()).decode(), true, reported)


def _view(bad: BadFrame) -> tuple[Array, float]:
    """The top left corner and side of a square around every joint that is on the image."""
    camera = bad.frame.rig.eyes[0].camera
    known = [hand.pixels for hand in (*bad.truth, *bad.hands) if hand.pixels is not None]
    pixels = np.reshape(known, (-1, 2))
    pixels = pixels[camera.contains(pixels)]
    size = np.array([camera.width, camera.height])
    if not len(pixels):
        pixels = np.array([(0, 0), size])
    side = min(max(np.ptp(pixels, axis=0).max() * _MARGIN, _SMALLEST_VIEW), size.max())
    corner = (pixels.min(axis=0) + pixels.max(axis=0) - side) / 2
    slack = size - side
    return np.where(slack > 0, np.clip(corner, 0, slack), slack / 2), float(side)


def _skeletons(hands: Sequence[HandRecord], corner: Array, scale: float) -> str:
    steps = []
    for hand in hands:
        if hand.pixels is None:
            continue
        points = (hand.pixels - corner) * scale + 0.5
        # A line from each joint to itself shows those that have no known neighbour.
        for ends in (*points[BONES], *np.stack([points, points], axis=1)):
            if np.isfinite(ends).all():
                steps.append("M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*ends.flat))
    return "".join(steps)


def _caption(bad: BadFrame) -> str:
    if math.isinf(bad.badness):
        surplus = len(bad.hands) - len(bad.truth)
        fault = "a hand invented" if surplus > 0 else "a hand missed"
    elif not bad.truth:
        fault = f"a jump of {bad.badness:.1f} mm"
    elif any(hand.joints is not None for hand in bad.truth):
        fault = f"a joint {bad.badness:.1f} mm off"
    else:
        fault = f"{bad.badness:.1f} px off"
    return f"Frame {bad.frame.index}: {fault}"
