"""Draws hands over an image."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from hand_pose_ros.geometry import DepthSource, Hand
from hand_pose_ros.geometry.arrays import Array, Image
from hand_pose_ros.geometry.rig import Eye
from hand_pose_ros.geometry.skeleton import BONES, WRIST

_FINGER_COLOURS = ((0, 159, 230), (233, 180, 86), (115, 190, 0), (66, 228, 240), (200, 121, 220))
_AXIS_COLOURS = ((0, 0, 255), (0, 255, 0), (255, 0, 0))
_AXIS_LENGTH = 0.04
_SUBPIXEL_BITS = 4


def draw_hands(image: Image, hands: Sequence[Hand], *, eye: Eye) -> Image:
    """A BGR copy of one eye's image with each skeleton, its wrist's axes and a label."""
    canvas = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image.copy()
    width = max(1, round(max(canvas.shape) / 500))
    for hand in hands:
        pixels = eye.project(hand.joints)
        pixels[np.isinf(hand.sigma)] = np.nan
        for parent, child in BONES:
            _line(canvas, pixels[parent], pixels[child], _FINGER_COLOURS[(child - 1) // 4], width)
        for pixel in pixels:
            _line(canvas, pixel, pixel, (255, 255, 255), width + 2)
        axes = Rotation.from_quat(hand.orientations[WRIST]).as_matrix().T
        ends = eye.project(hand.joints[WRIST] + _AXIS_LENGTH * axes)
        for end, colour in zip(ends, _AXIS_COLOURS, strict=True):
            _line(canvas, pixels[WRIST], end, colour, width + 1)
        if np.isfinite(pixels[WRIST]).all():
            _label(canvas, hand, pixels[WRIST], width)
    return canvas


def _line(canvas: Image, start: Array, end: Array, colour: tuple[int, ...], width: int) -> None:
    ends = np.array([start, end])
    if (np.abs(ends) < 1e5).all():
        a, b = np.rint(ends * 2**_SUBPIXEL_BITS).astype(int).tolist()
        cv2.line(canvas, a, b, colour, width, cv2.LINE_AA, _SUBPIXEL_BITS)


def _label(canvas: Image, hand: Hand, wrist: Array, width: int) -> None:
    roughly = "" if hand.depth_source is DepthSource.STEREO else "~"
    text = f"{hand.side} #{hand.id} {roughly}{hand.joints[WRIST, 2]:.2f} m"
    scale = 0.45 * width
    (text_width, text_height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, 1)
    x = int(np.clip(wrist[0] + 10 * width, 0, canvas.shape[1] - text_width))
    y = int(np.clip(wrist[1] + 24 * width, text_height, canvas.shape[0] - 4))
    cv2.rectangle(canvas, (x - 2, y + 4), (x + text_width + 2, y - text_height - 2), (0, 0, 0), -1)
    cv2.putText(canvas, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, scale, (255,) * 3, 1, cv2.LINE_AA)
