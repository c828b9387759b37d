"""Stick-figure hands that are bright on a dark ground, for the paper's thresholds."""

import cv2
import numpy as np

from hand_pose_ros.geometry import Camera, Lens, Rig
from hand_pose_ros.geometry.skeleton import BONES


def stereo_rig(*, focal=240.0, lens=None, toe_in=0.0):
    camera = Camera(width=400, height=300, fx=focal, fy=focal, cx=203, cy=148, lens=lens or Lens())
    turned, _ = cv2.Rodrigues(np.array([0.0, -toe_in, 0.0]))
    return Rig.stereo(camera, camera, right_origin=np.array([0.04, 0, 0]), left_from_right=turned)


def open_hand(wrist=(0.02, 0.08, 0.35), *, roll=0.0):
    angles = np.array([-1.0, -0.35, 0.0, 0.3, 0.6]) + roll
    fingers = np.column_stack([np.sin(angles), -np.cos(angles), np.full(5, -0.2)])
    offsets = fingers[:, None] * np.array([0.06, 0.09, 0.12, 0.14])[:, None]
    return np.vstack([np.zeros(3), offsets.reshape(-1, 3)]) + wrist


def pictures_of(rig, *hands, ground=10):
    images = []
    for eye in rig.eyes:
        image = np.full((eye.camera.height, eye.camera.width), ground, np.uint8)
        for joints in hands:
            bones = (16 * eye.project(joints)[BONES]).round().astype(np.int32)
            thickness = round(0.016 * eye.camera.fx / joints[0, 2])
            cv2.polylines(image, list(bones), False, 180, thickness, cv2.LINE_AA, shift=4)
        images.append(image)
    return images
