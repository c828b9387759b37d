"""`play`: a recording's camera on topics. Nothing else that a bag holds is published."""

import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from threading import Event

from rclpy.node import Node
from rclpy.time import Time
from rosgraph_msgs.msg import Clock

from hand_pose_ros.errors import InputError
from hand_pose_ros.msg import HandArray
from hand_pose_ros.nodes.bag_publisher import BagPublisher, publish_static_transforms
from hand_pose_ros.nodes.dds import prefer_shipped_profile
from hand_pose_ros.nodes.frame_publisher import FramePublisher
from hand_pose_ros.nodes.parameters import Parameters, report_unknown
from hand_pose_ros.nodes.running import run, steady_timer
from hand_pose_ros.nodes.settings import PLAY_FIXED_AT_START, PlaySettings
from hand_pose_ros.recordings import Frame, ReadOptions, open_recording
from hand_pose_ros.recordings.bags.recording import BagRecording
from hand_pose_ros.recordings.presets import read_camera_parameters, read_preset
from hand_pose_ros.stamps import NANOSECONDS

_POLL_PERIOD = 0.05
_SETTLING_TIME = 0.5
"""Seconds for discovery to finish before the first message, and for delivery after the last."""
_LONGEST_PAUSE = 2.0
_RESULT_PATIENCE = 60.0


class _StopError(Exception):
    """Unwinds the playing thread when the node ends."""


class PlayNode(Node):
    def __init__(self) -> None:
        super().__init__("play")
        self._settings = Parameters(self, PlaySettings, read_only=PLAY_FIXED_AT_START)
        settings = self._settings.value
        defaults = read_preset(settings.camera)
        if settings.tracker_params_file:
            defaults |= read_camera_parameters(Path(settings.tracker_params_file))
        options = Parameters(
            self, ReadOptions, read_only=ReadOptions.model_fields, defaults=defaults
        )
        report_unknown(self)

        self._recording = open_recording(settings.bag, options.value)
        self._publisher = self._make_publisher(settings)
        self._clock_publisher = (
            self.create_publisher(Clock, "/clock", 1) if settings.clock else None
        )
        self._answered, self._stopping = Event(), Event()
        if settings.lockstep:
            self.create_subscription(HandArray, "hands", lambda _: self._answered.set(), 1)

        self._thread = ThreadPoolExecutor(max_workers=1)
        self._playing = self._thread.submit(self._play)
        steady_timer(self, _POLL_PERIOD, self._exit_when_played)

    def destroy_node(self) -> None:
        self._stopping.set()
        self._answered.set()
        self._thread.shutdown()
        self._recording.close()
        super().destroy_node()

    def _make_publisher(self, settings: PlaySettings) -> BagPublisher | FramePublisher:
        if isinstance(self._recording, BagRecording):
            publish_static_transforms(self, self._recording.bag)
            if settings.as_recorded and not settings.lockstep:
                return BagPublisher(self, self._recording)
        eyes = len(self._recording.rig.eyes)
        if settings.require_stereo and eyes == 1:
            raise InputError(f"{settings.bag} holds one camera, not a pair: add mono:=true")
        return FramePublisher(self, eyes=eyes)

    def _exit_when_played(self) -> None:
        if self._playing.done():
            self._playing.result()
            sys.exit()

    def _play(self) -> None:
        self.get_logger().info("waiting for a subscriber to the images")
        while not self._publisher.is_heard:
            self._sleep(_POLL_PERIOD)
        self._sleep(_SETTLING_TIME)
        self.get_logger().info(f"playing {self._settings.value.bag}")
        self._play_once()
        while self._settings.value.loop:
            self._play_once()
        self._sleep(_SETTLING_TIME)

    def _play_once(self) -> None:
        due, last_ns = time.monotonic(), None
        for time_ns, publish in self._events():
            step = 0.0 if last_ns is None else (time_ns - last_ns) / NANOSECONDS
            pause = min(max(step, 0.0), _LONGEST_PAUSE) / self._settings.value.speed
            # Time that was lost is not made up with a burst.
            due, last_ns = max(due + pause, time.monotonic()), time_ns
            self._sleep(due - time.monotonic())
            if self._clock_publisher:
                self._clock_publisher.publish(Clock(clock=Time(nanoseconds=time_ns).to_msg()))
            publish()

    def _events(self) -> Iterator[tuple[int, Callable[[], None]]]:
        if isinstance(self._publisher, BagPublisher):
            return self._publisher.events()
        publish = partial(self._publish_frame, self._publisher)
        return ((frame.stamp_ns, partial(publish, frame)) for frame in self._recording)

    def _publish_frame(self, publisher: FramePublisher, frame: Frame) -> None:
        self._answered.clear()
        self._sleep(0)
        publisher.publish(frame)
        if self._settings.value.lockstep and not self._answered.wait(_RESULT_PATIENCE):
            self.get_logger().warning(f"no result came on `hands` for frame {frame.index}")

    def _sleep(self, seconds: float) -> None:
        if self._stopping.wait(seconds):
            raise _StopError


def main() -> None:
    prefer_shipped_profile()
    run(PlayNode)
