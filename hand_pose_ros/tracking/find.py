"""Finds hands in a whole image."""

import cv2
import numpy as np

from hand_pose_ros.geometry.arrays import Image, norm
from hand_pose_ros.geometry.crops import Crop
from hand_pose_ros.geometry.rig import Eye
from hand_pose_ros.networks import LandmarkEstimator, PalmDetector
from hand_pose_ros.tracking.estimate import as_colour

# How the landmark network expects a hand to be framed, in sizes of the palm's box.
_CROP_SIDE = 2.6
_CROP_ADVANCE = 0.5
MIN_PALM_SCORE = 0.4


class HandFinder:
    def __init__(self, detector: PalmDetector) -> None:
        self._detector = detector

    def __call__(self, eye: Eye, image: Image) -> list[Crop]:
        """A crop around each likely hand, the likeliest first."""
        size = self._detector.SIZE
        scale = max(image.shape[:2]) / size
        offset = (np.array(image.shape[1::-1]) - 1) / 2 - scale * (size - 1) / 2
        # Twice the size and then halved, so that each pixel averages sixteen of the image's.
        doubled = cv2.warpAffine(
            image,
            np.c_[scale / 2 * np.eye(2), offset - scale / 4],
            (2 * size, 2 * size),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        )
        small = cv2.resize(doubled, (size, size), interpolation=cv2.INTER_AREA)

        crops = []
        for palm in self._detector(as_colour(small), min_score=MIN_PALM_SCORE):
            corners = np.reshape(palm.box, (2, 2))
            side = np.ptp(corners, axis=0).max()
            along = palm.keypoints[2] - palm.keypoints[0]
            along = along / max(norm(along), 1e-6)
            centre = corners.mean(axis=0) + _CROP_ADVANCE * side * along
            marks = centre + side / 2 * np.array([[0, 0], along, -along])
            forward, top, bottom = eye.rays(marks * scale + offset)
            span = _CROP_SIDE * float(norm(top - bottom))
            if span > 1e-3:
                crops.append(
                    Crop.aimed(
                        eye,
                        forward=forward,
                        up=top - bottom,
                        span=span,
                        size=LandmarkEstimator.SIZE,
                    )
                )
        return crops
