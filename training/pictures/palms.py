"""The palms that the fast LocSeg should find in a picture, and how well it finds them."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from hand_pose_ros.geometry.arrays import Array, homogeneous, norm
from hand_pose_ros.networks.loc_seg.fast import MASK_STRIDE
from hand_pose_ros.networks.loc_seg.inputs import FAST_SIZE, fitting, warped
from hand_pose_ros.networks.loc_seg.palms import PALM_JOINTS, Palm
from training.pictures.picture import HAND, UNKNOWN, Picture
from training.synthetic.cameras import log_uniform

_MOST_HANDS = 3
_SMALLEST_PALM = 7.0
"""Pixels. Whether a smaller one is found does not count."""


def random_view(picture: Picture, rng: Generator, *, zooms: tuple[float, float]) -> Array:
    """An affine map into the network's input that mirrors, turns, zooms and moves the picture."""
    view = fitting(picture.mask(), FAST_SIZE)
    turn = rng.uniform(-180, 180) if rng.random() < 0.3 else rng.normal(0, 8)
    middle = (np.array(FAST_SIZE) - 1) / 2
    zoom = log_uniform(rng, *zooms)
    linear = cv2.getRotationMatrix2D((0, 0), turn, zoom)[:, :2] * np.array([rng.choice([-1, 1]), 1])
    place = middle * (1 + rng.uniform(-1, 1, 2) * (0.1 + 0.8 * abs(1 - zoom)))
    return np.c_[linear @ view[:, :2], linear @ (view[:, 2] - middle) + place]


def example(picture: Picture, view: Array) -> dict[str, Array]:
    """`palms` holds a centre, a size and seven points for each hand, and zeros for none."""
    mask = cv2.warpAffine(picture.mask(), view, FAST_SIZE, flags=cv2.INTER_NEAREST)
    hand, unknown = (
        cv2.resize(
            (mask == value).astype("f"),
            None,
            fx=1 / MASK_STRIDE,
            fy=1 / MASK_STRIDE,
            interpolation=cv2.INTER_AREA,
        )
        for value in (HAND, UNKNOWN)
    )
    palms, wanted = np.zeros((_MOST_HANDS, 9, 2), "f"), np.zeros(_MOST_HANDS, bool)
    hands = picture.whole_hands[:_MOST_HANDS]
    for row, pixels in enumerate(homogeneous(hands) @ view.T):
        palms[row] = _palm(pixels)
        (x, y), side = palms[row, 0].round().astype(int), palms[row, 1, 0]
        reach = int(side / 4)
        is_seen = min(x, y) >= reach and HAND in mask[y - reach : y + reach, x - reach : x + reach]
        wanted[row] = is_seen and side >= _SMALLEST_PALM
    return {
        "image": warped(picture.image(), view, FAST_SIZE),
        "mask": hand,
        "known": 1 - unknown,
        "palms": palms,
        "wanted": wanted,
    }


def tally(found: Sequence[Palm], labels: dict[str, Array]) -> tuple[int, int]:
    """The wanted palms that were found well enough to crop, and the finds that are on no hand."""
    centres, sides = labels["palms"][:, 0], labels["palms"][:, 1, 0]
    hits, strays = np.zeros(_MOST_HANDS, bool), 0
    for palm in found:
        corners = palm.box.reshape(2, 2)
        centre, side = corners.mean(axis=0), np.ptp(corners, axis=0).max()
        distances = norm(centres - centre)
        hits |= (distances < 0.5 * sides) & (sides / 1.6 < side) & (side < 1.6 * sides)
        column, row = centre.clip(0, np.array(FAST_SIZE) - 1).astype(int) // MASK_STRIDE
        strays += labels["known"][row, column] == 1 and not (distances < sides).any()
    return int((hits & labels["wanted"]).sum()), int(strays)


def _palm(pixels: Array) -> Array:
    """The pretrained detector's boxes are about as wide as their points lie apart."""
    points = pixels[list(PALM_JOINTS)]
    side = max(_diameter(points), _diameter(pixels) / 2)
    return np.vstack([(points.min(axis=0) + points.max(axis=0)) / 2, (side, side), points])


def _diameter(points: Array) -> float:
    return float(norm(points[:, None] - points).max())
