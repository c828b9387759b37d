"""`stereo_tracker` and `rgb_tracker`: images in, hands out."""

import time
from dataclasses import replace

import numpy as np
from rclpy.node import Node

from hand_pose_ros.errors import CalibrationError, InputError
from hand_pose_ros.geometry import Rig
from hand_pose_ros.nodes.camera_input import CameraInput
from hand_pose_ros.nodes.diagnostics import Diagnostics
from hand_pose_ros.nodes.outputs import Outputs
from hand_pose_ros.nodes.parameters import Parameters, report_unknown
from hand_pose_ros.nodes.running import run, steady_timer
from hand_pose_ros.nodes.settings import NODE_FIXED_AT_START, NodeSettings
from hand_pose_ros.nodes.status import Fault, Level, Result, Status
from hand_pose_ros.nodes.worker import NewestOnly
from hand_pose_ros.recordings.feed import Shot
from hand_pose_ros.recordings.recording import Elapsed
from hand_pose_ros.stamps import NANOSECONDS
from hand_pose_ros.tracking import HandTracker, TrackerSettings
from hand_pose_ros.tracking.settings import FIXED_AT_START

_REPORT_PERIOD = 0.5


class TrackerNode(Node):
    """Messages come in on the executor's thread; the tracker runs and publishes on another."""

    def __init__(self, name: str, *, mono: bool) -> None:
        super().__init__(name)
        self._settings = Parameters(self, NodeSettings, read_only=NODE_FIXED_AT_START)
        self._tracker_settings = Parameters(self, TrackerSettings, read_only=FIXED_AT_START)
        self._input = CameraInput(self, preset=self._settings.value.camera, mono=mono)
        report_unknown(self)

        self.get_logger().info("loading the networks")
        # The first frame brings the real rig.
        self._tracker = HandTracker(_stand_in_rig(mono=mono), self._tracker_settings.value)
        self._elapsed = Elapsed()
        self._outputs = Outputs(self)
        self._diagnostics = Diagnostics(self, hardware=self._input.feed.topics[0])
        self._status = Status(time.monotonic())
        self._worker = NewestOnly(self._track)
        self._input.start(self._offer)
        steady_timer(self, _REPORT_PERIOD, self._report)

    def destroy_node(self) -> None:
        self._worker.close()
        super().destroy_node()

    def _offer(self, shot: Shot) -> None:
        self._status.last_arrival = now = time.monotonic()
        self._worker.offer((shot, now))

    def _track(self, arrival: tuple[Shot, float]) -> None:
        shot, arrived = arrival
        tracker = self._tracker
        try:
            frame = shot.decode()
            if frame.rig is not tracker.rig:
                tracker.reset(frame.rig)
            if tracker.settings is not (settings := self._tracker_settings.value):
                tracker.settings = settings
            started = time.monotonic()
            hands = tracker.update(frame.images, self._elapsed(frame))
        except InputError as error:
            level = Level.ERROR if isinstance(error, CalibrationError) else Level.WARN
            self._status.refuse(Fault(time.monotonic(), level, f"skipping frames: {error}"))
            return
        now, now_ns = time.monotonic(), self.get_clock().now().nanoseconds
        self._outputs.publish(frame, hands, mask=tracker.mask, settings=self._settings.value)
        result = Result(
            time=now,
            tracking=now - started,
            latency=now - arrived,
            age=(now_ns - shot.stamp_ns) / NANOSECONDS,
            skew=shot.skew_ns / NANOSECONDS,
            hands=len(hands),
            health=tracker.health,
        )
        self._status.record(result)

    def _report(self) -> None:
        now, feed = time.monotonic(), self._input.feed
        figures = self._status.figures(now) | {
            "dropped_frames": str(self._worker.dropped),
            "unpaired_images": str(feed.unpaired),
        }
        if trouble := self._status.trouble(now):
            level, message = trouble
        elif self._status.is_silent(now):
            level, message = Level.WARN, self._input.explain_silence()
        elif feed.warning:
            level, message = Level.WARN, feed.warning
        else:
            level, message = Level.OK, "tracking" if self._status.published else "ready"
        self._diagnostics.report(level, message, figures)


def _stand_in_rig(*, mono: bool) -> Rig:
    """Lets the networks load before the camera has spoken."""
    eye = Rig.assumed(640, 480).eyes[0]
    return Rig((eye,) if mono else (eye, replace(eye, origin=np.array([0.06, 0, 0]))))


def stereo_main() -> None:
    run(lambda: TrackerNode("stereo_tracker", mono=False))


def rgb_main() -> None:
    run(lambda: TrackerNode("rgb_tracker", mono=True))
