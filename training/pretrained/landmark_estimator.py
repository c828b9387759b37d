"""Estimates a hand's joints with MediaPipe's pretrained landmark network."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hand_pose_ros.geometry.arrays import Array, Image
from hand_pose_ros.networks.loading import start_model
from training.pretrained.convention import DEPTH_SCALE
from training.pretrained.models import pretrained_model


class Landmarks(NamedTuple):
    """One row for each crop. Axes are the crop's: x right, y down, z away from the camera."""

    pixels: Array
    """(n, 21, 2), (0, 0) being the centre of the top left pixel."""
    depths: Array
    """(n, 21) beyond the wrist, in pixels; closer to the truth than the z of `joints`."""
    joints: Array
    """(n, 21, 3) metres from the hand's middle."""
    presence: Array
    """(n,) probability that the crop shows a hand."""
    right: Array
    """(n,) probability that it is the person's own right hand, if the image is not mirrored."""


class LandmarkEstimator:
    """Works best on a hand with its fingers up that spans about half of the crop."""

    SIZE = 224

    def __init__(self, *, threads: int = 2) -> None:
        model = pretrained_model("hand_landmark_full")
        self._network = start_model(model, batch=2, threads=threads)

    def __call__(self, crops: Sequence[Image]) -> Landmarks:
        """Takes one or more BGR crops `SIZE` pixels square."""
        points, presence, right, joints = (
            output.astype(np.float64) for output in self._network(np.asarray(crops))
        )
        points = points.reshape(-1, 21, 3)
        return Landmarks(
            pixels=points[..., :2] - 0.5,
            depths=points[..., 2] / DEPTH_SCALE,
            joints=joints.reshape(-1, 21, 3),
            presence=presence[:, 0],
            right=right[:, 0],
        )
