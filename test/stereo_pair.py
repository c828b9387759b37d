"""A turned-in pair with distorting lenses, as OpenCV calibrates, rectifies and sees it."""

import cv2
import numpy as np

from hand_pose_ros.geometry.calibration import CameraInfo
from hand_pose_ros.geometry.calibration.info import flat

SIZE = (640, 480)
K = (
    np.array([[520.0, 0, 322], [0, 522, 236], [0, 0, 1]]),
    np.array([[515.0, 0, 316], [0, 514, 243], [0, 0, 1]]),
)
D = (np.array([-0.2, 0.05, 0.001, -0.002, 0.0]), np.array([-0.18, 0.04, -0.001, 0.001, 0.0]))
R = cv2.Rodrigues(np.array([0.02, 0.1, -0.03]))[0]
T = np.array([-0.08, 0.003, 0.006])
POINTS = np.random.default_rng(0).uniform([-0.1, -0.1, 0.4], [0.1, 0.1, 0.7], (20, 3))
"""In the raw left camera's frame."""


def infos(shift=T):
    r1, r2, p1, p2, *_ = cv2.stereoRectify(K[0], D[0], K[1], D[1], SIZE, R, shift[:, None])
    return tuple(
        CameraInfo(width=SIZE[0], height=SIZE[1], k=flat(k), d=flat(d), r=flat(r), p=flat(p))
        for k, d, r, p in zip(K, D, (r1, r2), (p1, p2), strict=True)
    )


def raw_pixels(shift=T):
    views = (POINTS, POINTS @ R.T + shift)
    return [
        cv2.projectPoints(points, np.zeros(3), np.zeros(3), k, d)[0].reshape(-1, 2)
        for points, k, d in zip(views, K, D, strict=True)
    ]


def triangulated(rig, pixels):
    return rig.triangulate(*(eye.rays(each) for eye, each in zip(rig.eyes, pixels, strict=True)))


def assert_sees_the_points(rig, pixels=None):
    np.testing.assert_allclose(triangulated(rig, pixels or raw_pixels()), POINTS, atol=2e-5)
