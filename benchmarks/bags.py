"""What reading and writing bags add to the tracker's time, and whether memory stays flat.

    python -m benchmarks.bags [--minutes 1 10] [--scratch FOLDER]

The bags repeat the demo recording. Those for memory are grey and take 1.1 GB a minute.
"""

import argparse
import os
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer

from benchmarks.memory import peak_megabytes
from hand_pose_ros import cli
from hand_pose_ros.cli.track import pose_output
from hand_pose_ros.evaluation.running import track
from hand_pose_ros.geometry.arrays import Image
from hand_pose_ros.geometry.calibration import CameraInfo, camera_infos
from hand_pose_ros.message_types import make_stored, typestore
from hand_pose_ros.messages import Messages
from hand_pose_ros.recordings import Frame, open_recording
from hand_pose_ros.recordings.recording import DEFAULT_RATE, nominal_stamp_ns
from hand_pose_ros.tracking import HandTracker

DEMO = Path(__file__).resolve().parents[1] / "demo"
_TIMED_FRAMES = 300


def write_bag(
    path: Path, frames: Sequence[Frame], count: int, *, storage: StoragePlugin, grey: bool
) -> Path:
    """Forwards and backwards, so that the hand never jumps."""
    store, infos = typestore(), camera_infos(frames[0].rig)
    connections = {}
    with Writer(path, version=9, storage_plugin=storage) as bag:
        for index, frame in enumerate(islice(cycle([*frames, *frames[::-1]]), count)):
            stamp_ns = nominal_stamp_ns(index)
            header = Messages(make_stored).header(stamp_ns, frame.frame_id)
            for eye, image, info in zip(("left", "right"), frame.images, infos, strict=True):
                pixels = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if grey else image
                for name, (kind, fields) in (
                    ("camera_info", _info_fields(info)),
                    ("image_raw", _image_fields(pixels)),
                ):
                    if (topic := f"/{eye}/{name}") not in connections:
                        connections[topic] = bag.add_connection(topic, kind, typestore=store)
                    data = store.serialize_cdr(make_stored(kind, header=header, **fields), kind)
                    bag.write(connections[topic], stamp_ns, data)
    return path


def _image_fields(image: Image) -> tuple[str, dict[str, object]]:
    encoding = "mono8" if image.ndim == 2 else "bgr8"
    size = {"height": len(image), "width": image.shape[1], "step": image[0].size}
    return "sensor_msgs/msg/Image", {"encoding": encoding, "data": image.ravel(), **size}


def _info_fields(info: CameraInfo) -> tuple[str, dict[str, object]]:
    plain = {name: getattr(info, name) for name in ("width", "height", "distortion_model")}
    matrices = {name: np.array(getattr(info, name)) for name in "dkrp"}
    return "sensor_msgs/msg/CameraInfo", plain | matrices


def overhead(tracker: HandTracker, bag: Path, out: Path) -> tuple[float, float, float]:
    """Milliseconds a frame spent tracking, reading and writing."""
    tracking = writing = 0.0
    with open_recording(bag) as recording, ExitStack() as closing:
        write = pose_output(out, closing)
        start = time.perf_counter()
        for tracked in track(tracker, recording):
            tracking += tracked.seconds
            writing -= time.perf_counter()
            write(tracked)
            writing += time.perf_counter()
        reading = time.perf_counter() - start - tracking - writing
    scale = 1000 / _TIMED_FRAMES
    return tracking * scale, reading * scale, writing * scale


def peak_of_command(*arguments: str) -> float:
    """The megabytes that `hand-pose` takes in this process."""
    if cli.main(arguments):
        raise RuntimeError(f"hand-pose {' '.join(arguments)} failed")
    return peak_megabytes(os.getpid())


def report_overhead(frames: Sequence[Frame], scratch: Path | None) -> None:
    tracker = HandTracker(frames[0].rig)
    list(track(tracker, frames[:3]))
    print("Raw bgr8 pairs; ms a frame   tracking  reading  writing  added")
    for storage in (StoragePlugin.MCAP, StoragePlugin.SQLITE3):
        with TemporaryDirectory(dir=scratch) as folder:
            bag = write_bag(Path(folder, "in"), frames, _TIMED_FRAMES, storage=storage, grey=False)
            for suffix in (".jsonl", ".mcap"):
                tracking, reading, writing = overhead(tracker, bag, Path(folder, f"out{suffix}"))
                print(
                    f"{f'{storage.name} to {suffix}':28} {tracking:8.2f} {reading:8.2f} "
                    f"{writing:8.2f} {(reading + writing) / tracking:6.0%}",
                    flush=True,
                )


def report_memory(frames: Sequence[Frame], minutes: float, scratch: Path | None) -> None:
    count = round(minutes * 60 * DEFAULT_RATE)
    with TemporaryDirectory(dir=scratch) as folder:
        bag = write_bag(Path(folder, "in"), frames, count, storage=StoragePlugin.MCAP, grey=True)
        with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as fresh:
            arguments = ("track", str(bag), "--out", str(Path(folder, "out.mcap")))
            peak = fresh.submit(peak_of_command, *arguments).result()
    print(f"Peak memory of hand-pose track on {minutes:g} min of MCAP: {peak:.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--minutes", nargs="*", type=float, default=[1, 10])
    parser.add_argument("--scratch", type=Path, help="Where to write the bags; not a RAM disk.")
    arguments = parser.parse_args()
    frames = list(open_recording(DEMO))
    report_overhead(frames, arguments.scratch)
    for minutes in arguments.minutes:
        report_memory(frames, minutes, arguments.scratch)


if __name__ == "__main__":
    main()
