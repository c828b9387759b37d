"""A real tracker process, and a camera in this one that times its answers."""

import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from threading import Condition, Thread
from typing import Any

import cv2
import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message

from hand_pose_ros.geometry.calibration import CameraInfo, camera_infos, rig_from_infos
from hand_pose_ros.msg import Hand, HandArray
from hand_pose_ros.nodes.frame_publisher import FramePublisher
from hand_pose_ros.nodes.processes import tracker_command
from hand_pose_ros.recordings import Frame, open_recording
from hand_pose_ros.stamps import stamp_to_ns

DEMO = Path(__file__).resolve().parents[1] / "demo"
_FRAMES = 90
_START_PATIENCE = 180.0


@dataclass(frozen=True)
class Answer:
    time: float
    has_hand: bool
    is_stereo: bool


class Bench:
    def __init__(self, node: Node, tracker: subprocess.Popen[bytes], *, reliable: bool) -> None:
        self.started = time.monotonic()
        self._context, self.tracker = node.context, tracker
        self.answers: dict[int, Answer] = {}
        """By the image's stamp."""
        self._answered = Condition()
        self.tracking_ms: list[float] = []
        """The tracker's own median time, as each of its diagnostics gave it."""
        node.create_subscription(HandArray, "hands", self._note, 100, raw=True)
        node.create_subscription(DiagnosticArray, "/diagnostics", self._note_diagnostics, 10)
        self.plug_in(reliable=reliable)

    def plug_in(self, *, reliable: bool) -> None:
        self._driver = rclpy.create_node("camera", context=self._context)
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        qos = QoSProfile(depth=5, reliability=policy)
        self.camera = FramePublisher(self._driver, eyes=2, qos=qos)

    def unplug(self) -> None:
        self._driver.destroy_node()

    def send(self, frame: Frame) -> float:
        """Returns when publishing the first image began."""
        publishers = self.camera.prepare(frame)
        start = time.monotonic()
        for publish_image in publishers:
            publish_image()
        return start

    def exchange(self, frame: Frame, *, timeout: float = 1.0) -> float | None:
        """Seconds from sending the frame to its result; None if none comes."""
        start = self.send(frame)
        with self._answered:
            self._answered.wait_for(lambda: frame.stamp_ns in self.answers, timeout)
            answer = self.answers.pop(frame.stamp_ns, None)
        return answer.time - start if answer else None

    def warm_up(self, frame: Frame) -> None:
        deadline, answered = time.monotonic() + _START_PATIENCE, 0
        while answered < 10:
            if time.monotonic() > deadline or self.tracker.poll() is not None:
                raise RuntimeError("the tracker gives no results")
            answered += self.exchange(stamped(frame, time.time_ns())) is not None
        self.answers.clear()

    def _note(self, data: bytes) -> None:
        arrival = time.monotonic()
        message = deserialize_message(data, HandArray)
        is_stereo = any(hand.depth_source == Hand.STEREO for hand in message.hands)
        with self._answered:
            answer = Answer(arrival, bool(message.hands), is_stereo)
            self.answers[stamp_to_ns(message.header.stamp)] = answer
            self._answered.notify()

    def _note_diagnostics(self, message: DiagnosticArray) -> None:
        figures = {each.key: each.value for each in message.status[0].values}
        if "tracking_ms" in figures:
            self.tracking_ms.append(float(figures["tracking_ms"]))


@contextmanager
def running_tracker(*, reliable: bool = True, **parameters: Any) -> Iterator[Bench]:
    context = rclpy.Context()
    context.init()
    node = rclpy.create_node("benchmark", context=context)
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)
    spinning = Thread(target=executor.spin)
    command = [*tracker_command(stereo=True, **parameters), "--log-level", "error"]
    with subprocess.Popen(command) as tracker:
        try:
            bench = Bench(node, tracker, reliable=reliable)
            spinning.start()
            yield bench
        finally:
            tracker.send_signal(signal.SIGINT)
            executor.shutdown()
            spinning.join()
            context.shutdown()


def load_frames(source: Path, size: tuple[int, int], *, grey: bool = False) -> list[Frame]:
    """A pair's frames at another size, there and back again so that they loop without a jump."""
    with open_recording(source) as recording:
        originals = list(islice(recording, _FRAMES))
    # Scaled alike both ways, and then padded or cut at the right, which keeps the calibration true.
    scale = size[1] / originals[0].images[0].shape[0]
    shift = (scale - 1) / 2
    zoom = np.array([[scale, 0, shift], [0, scale, shift], [0, 0, 1]])
    infos = [_zoomed(info, zoom, size) for info in camera_infos(originals[0].rig)]
    rig = rig_from_infos(infos, image_sizes=[size] * 2, rectified=False)

    def convert(image: np.ndarray) -> np.ndarray:
        image = cv2.warpAffine(image, zoom[:2], size)
        return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if grey and image.ndim == 3 else image

    frames = [replace(each, images=tuple(map(convert, each.images)), rig=rig) for each in originals]
    return frames + frames[-2:0:-1]


def _zoomed(info: CameraInfo, zoom: np.ndarray, size: tuple[int, int]) -> CameraInfo:
    k, p = (tuple((zoom @ np.reshape(matrix, (3, -1))).ravel()) for matrix in (info.k, info.p))
    return replace(info, width=size[0], height=size[1], k=k, p=p)


def stamped(frame: Frame, stamp_ns: int) -> Frame:
    return replace(frame, stamp_ns=stamp_ns)


def paced(rate: float, count: int) -> Iterator[int]:
    """Counts at a steady rate."""
    start = time.monotonic()
    for index in range(count):
        time.sleep(max(0.0, start + index / rate - time.monotonic()))
        yield index
