"""A flat hand with round numbers, and runs scored on it."""

import numpy as np

from hand_pose_ros.evaluation.scoring import Run
from hand_pose_ros.geometry import Rig, Side
from hand_pose_ros.recordings import Frame
from hand_pose_ros.recordings.poses import HandRecord, PoseFrame
from hand_pose_ros.recordings.recording import nominal_stamp_ns

RIG = Rig.assumed(640, 480)
IMAGE = np.zeros((480, 640), np.uint8)
JOINTS = np.array(
    [(0, 0.06, 0.5)]
    + [(0.02 * finger, -0.03 * step, 0.5) for finger in range(-2, 3) for step in range(4)]
)
"""Fingers 20 mm apart with bones of 30 mm, half a metre away."""


def hand(offset=(0, 0, 0), **fields):
    """`offset` is in millimetres, for all joints or for each."""
    return HandRecord(**{"side": Side.RIGHT, "joints": JOINTS + np.divide(offset, 1000)} | fields)


def scored(reported, true=None, *, name="run", **options):
    """`reported` and `true` hold each frame's hands; a frame's truth may be None."""
    run = Run(name, **options)
    for index, hands in enumerate(reported):
        frame = Frame(index=index, stamp_ns=nominal_stamp_ns(index), images=(IMAGE,), rig=RIG)
        is_labelled = true is not None and true[index] is not None
        run.add(frame, hands, PoseFrame(frame=index, hands=true[index]) if is_labelled else None)
    return run
