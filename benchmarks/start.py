"""How soon a second start on the CPU gives its first pose, and in how much memory.

python -m benchmarks.start [--starts N]

A first start, not counted, fills the caches and Python's bytecode.
The node's camera is already sending.
"""

import argparse
import json
import os
import subprocess
import sys
import time

import numpy as np

from benchmarks.live import DEMO, load_frames, paced, running_tracker, stamped
from benchmarks.memory import peak_megabytes
from hand_pose_ros.nodes.dds import keep_on_this_machine, prefer_shipped_profile

_RATE = 30
_PATIENCE = 180


def start_command_line() -> tuple[float, float]:
    command = [sys.executable, "-m", "hand_pose_ros.cli", "track", str(DEMO), "--out", "-"]
    start = time.monotonic()
    with subprocess.Popen([*command, "--device", "cpu"], stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        for line in process.stdout:
            if json.loads(line)["hands"]:
                figures = time.monotonic() - start, peak_megabytes(process.pid)
                process.kill()
                return figures
    raise RuntimeError("hand-pose track gave no hand")


def start_node() -> tuple[float, float]:
    frame = load_frames(DEMO, (640, 480), grey=True)[0]
    with running_tracker(device="cpu") as bench:
        for _ in paced(_RATE, _PATIENCE * _RATE):
            bench.send(stamped(frame, time.time_ns()))
            if times := [each.time for each in list(bench.answers.values()) if each.has_hand]:
                return times[0] - bench.started, peak_megabytes(bench.tracker.pid)
    raise RuntimeError("the node gave no hand")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--starts", type=int, default=3, help="Of each; their median is printed.")
    starts = parser.parse_args().starts
    keep_on_this_machine()
    prefer_shipped_profile()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for name, start in (("hand-pose track", start_command_line), ("stereo_tracker", start_node)):
        seconds, megabytes = np.median([start() for _ in range(1 + starts)][1:], axis=0)
        print(f"{name:16} first pose after {seconds:.2f} s, peak {megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
