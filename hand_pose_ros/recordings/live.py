"""A camera on this machine, by its number."""

import time
from collections.abc import Generator
from itertools import count

import cv2

from hand_pose_ros.errors import InputError
from hand_pose_ros.recordings.optics import Optics
from hand_pose_ros.recordings.options import ReadOptions
from hand_pose_ros.recordings.recording import DEFAULT_RATE, Frame, Recording


class LiveCamera(Recording):
    """Gives frames until the caller stops; each iteration goes on from the present."""

    endless = True

    def __init__(self, number: int, options: ReadOptions) -> None:
        self._number = number
        self._optics = Optics(options.calibration, options)
        self._capture = cv2.VideoCapture(number)
        if not self._capture.isOpened():
            raise InputError(
                f"cannot open camera {number}: it is absent, in use, or closed to this user"
            )
        if options.calibration:
            width, height = self._optics.calibrated_size()
            self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, width)
            self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, height)
        # With a longer queue, a slow tracker would be handed old frames.
        self._capture.set(cv2.CAP_PROP_BUFFERSIZE, 1)
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self.rate = rate if rate > 0 else DEFAULT_RATE
        self.unrelated = options.photos
        self.sources = options.calibration

    def __iter__(self) -> Generator[Frame]:
        for index in count():
            delivered, image = self._capture.read()
            if not delivered:
                raise InputError(f"camera {self._number} stopped after {index} frames")
            yield self._optics.frame(index, time.time_ns(), (image,))

    def close(self) -> None:
        self._capture.release()
