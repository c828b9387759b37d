"""What pairing and decoding cost, and that the cost stays flat over a long run.

python -m benchmarks.feed [--frames N]
"""

import argparse
import resource
import time
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace

import cv2
import numpy as np

from hand_pose_ros.geometry import Camera, Rig
from hand_pose_ros.geometry.calibration import camera_infos
from hand_pose_ros.recordings.camera_settings import CameraSettings
from hand_pose_ros.recordings.feed import CameraFeed
from hand_pose_ros.recordings.images import decode_image
from hand_pose_ros.stamps import NANOSECONDS

_WIDTH, _HEIGHT = 640, 480
_BYTES_A_PIXEL = {
    "mono8": 1,
    "bgr8": 3,
    "rgb8": 3,
    "bgra8": 4,
    "yuv422_yuy2": 2,
    "bayer_rggb8": 1,
    "mono16": 2,
}
_LAPS = 5


def _header(index: int) -> SimpleNamespace:
    sec, nanosec = divmod(index * NANOSECONDS // 30, NANOSECONDS)
    return SimpleNamespace(stamp=SimpleNamespace(sec=sec, nanosec=nanosec), frame_id="camera")


def _image(encoding: str, index: int = 0) -> SimpleNamespace:
    step = _WIDTH * _BYTES_A_PIXEL[encoding]
    layout = {"width": _WIDTH, "height": _HEIGHT, "step": step, "is_bigendian": False}
    data = np.full(step * _HEIGHT, index % 256, np.uint8)
    return SimpleNamespace(header=_header(index), encoding=encoding, data=data, **layout)


def _milliseconds(action: Callable[[], object], repeats: int = 50) -> float:
    start = time.process_time()
    for _ in range(repeats):
        action()
    return (time.process_time() - start) / repeats * 1e3


def time_decoding() -> None:
    messages = {encoding: _image(encoding) for encoding in _BYTES_A_PIXEL}
    noise = np.random.default_rng(0).integers(0, 256, (_HEIGHT // 8, _WIDTH // 8, 3), np.uint8)
    for kind in ("jpeg", "png"):
        data = cv2.imencode(f".{kind}", cv2.resize(noise, (_WIDTH, _HEIGHT)))[1]
        messages[kind] = SimpleNamespace(format=kind, data=data)
    print(f"Decoding one {_WIDTH}x{_HEIGHT} image, CPU time")
    for name, message in messages.items():
        print(f"  {name:12} {_milliseconds(partial(decode_image, message)):7.3f} ms")


def time_long_run(frames: int) -> None:
    """Each frame brings both camera_infos and both images, but for one right image in 50."""
    camera = Camera(width=_WIDTH, height=_HEIGHT, fx=500, fy=500, cx=320, cy=240)
    rig = Rig.stereo(camera, camera, right_origin=np.array([0.06, 0, 0]), left_from_right=np.eye(3))
    whole = SimpleNamespace(x_offset=0, y_offset=0, width=0, height=0)
    infos = [
        SimpleNamespace(**vars(info) | {"roi": whole}, header=_header(0), binning_x=0, binning_y=0)
        for info in camera_infos(rig)
    ]
    feed = CameraFeed(CameraSettings(), ["left/image_raw", "right/image_raw"])
    print("Pairing, calibrating and decoding mono8 pairs, CPU time")
    lap = frames // _LAPS
    for first in range(0, lap * _LAPS, lap):
        seconds = 0.0
        for index in range(first, first + lap):
            images = [_image("mono8", index) for _ in range(2 if index % 50 else 1)]
            start = time.process_time()
            for eye, image in enumerate(images):
                for shot in feed.add_info(eye, infos[eye]) + feed.add_image(eye, image):
                    shot.decode()
            seconds += time.process_time() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"  to frame {first + lap:7} {seconds / lap * 1e3:7.3f} ms a pair, peak {peak:.1f} MB"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=100_000)
    frames = parser.parse_args().frames
    cv2.setNumThreads(1)
    time_decoding()
    time_long_run(max(frames, _LAPS))


if __name__ == "__main__":
    main()
