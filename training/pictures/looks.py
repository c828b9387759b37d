"""The ways in which real photos are tested: as they are, greyed and blurred."""

from collections.abc import Callable

import cv2

from hand_pose_ros.geometry.arrays import Image

_BLUR = 1 / 200
"""The Gaussian's sigma, as a share of the image's longer side."""


def greyed(image: Image) -> Image:
    """Still with three channels."""
    return cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)


def blurred(image: Image) -> Image:
    return cv2.GaussianBlur(image, (0, 0), _BLUR * max(image.shape))


LOOKS: dict[str, Callable[[Image], Image]] = {
    "plain": lambda image: image,
    "grey": greyed,
    "blurred": blurred,
}
