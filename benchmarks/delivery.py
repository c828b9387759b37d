"""How many pairs sent over real DDS give a result with their stamp, and how soon.

python -m benchmarks.delivery [--case WxH ENCODING HZ QOS] [--seconds S]

Latency runs from publishing the left image to having the bytes of `hands` in another process.
What the node adds is its median less that of the tracker, as the node's diagnostics give it.
"""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.live import DEMO, Bench, load_frames, paced, running_tracker, stamped
from hand_pose_ros.nodes.dds import keep_on_this_machine, prefer_shipped_profile
from hand_pose_ros.recordings import Frame

CASES = [
    ("640x480", "mono8", "30", "reliable"),
    ("640x480", "mono8", "90", "reliable"),
    ("640x480", "bgr8", "30", "reliable"),
    ("640x480", "bgr8", "30", "best_effort"),
    ("1280x720", "bgr8", "30", "reliable"),
    ("1280x720", "bgr8", "30", "best_effort"),
]
COLUMNS = ("sent Hz", "delivered", "with hand", "median ms", "95% ms", "tracker ms", "added ms")
_STRAGGLING_TIME = 0.5


def measure(bench: Bench, frames: list[Frame], *, rate: float, seconds: float) -> list[str]:
    count, sent = round(rate * seconds), {}
    for index in paced(rate, count):
        frame = stamped(frames[index % len(frames)], time.time_ns())
        sent[frame.stamp_ns] = bench.send(frame)
        if index == count // 3:  # By now the diagnostics have forgotten the case before.
            bench.tracking_ms.clear()
    tracking = np.median(bench.tracking_ms or [np.nan])
    time.sleep(_STRAGGLING_TIME)
    answers = {stamp: bench.answers[stamp] for stamp in sent if stamp in bench.answers}
    latencies = [(answer.time - sent[stamp]) * 1e3 for stamp, answer in answers.items()]
    median, high = np.percentile(latencies or [np.nan], [50, 95])
    return [
        f"{(count - 1) / np.ptp(list(sent.values())):.1f}",
        f"{len(answers) / count:.1%}",
        f"{sum(answer.has_hand for answer in answers.values()) / count:.1%}",
        *(f"{ms:.2f}" for ms in (median, high, tracking, median - tracking)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--input", type=Path, default=DEMO, help="A stereo recording.")
    parser.add_argument(
        "--case",
        nargs=4,
        action="append",
        metavar=("WxH", "mono8|bgr8", "HZ", "reliable|best_effort"),
        help="In place of the usual cases.",
    )
    parser.add_argument("--seconds", type=float, default=10.0, help="For each case; 6 or more.")
    parser.add_argument("--threads", type=int, default=2, help="The tracker's.")
    parser.add_argument("--no-profile", action="store_true", help="Keep Fast DDS's defaults.")
    options = parser.parse_args()
    keep_on_this_machine()
    if not options.no_profile:
        prefer_shipped_profile()
    _print_row("", COLUMNS)
    with running_tracker(threads=options.threads) as bench:
        for size, encoding, rate, qos in options.case or CASES:
            width, height = map(int, size.split("x"))
            frames = load_frames(options.input, (width, height), grey=encoding == "mono8")
            bench.unplug()
            bench.plug_in(reliable=qos == "reliable")
            bench.warm_up(frames[0])
            figures = measure(bench, frames, rate=float(rate), seconds=options.seconds)
            _print_row(f"{size} {encoding} {rate} Hz {qos}", figures)


def _print_row(name: str, cells: Sequence[str]) -> None:
    print(f"{name:32}" + "".join(f"{cell:>11}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
