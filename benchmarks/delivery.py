"""How many pairs sent over real DDS give a result with their stamp, and how soon."""

import argparse
import time
from pathlib import Path

import numpy as np

from benchmarks.live import DEMO, load_frames, paced, parse_size, running_tracker, stamped
from hand_pose_ros.nodes.dds import keep_on_this_machine, prefer_shipped_profile
from hand_pose_ros.recordings import Frame


def measure(frames: list[Frame], *, reliable: bool, rate: float, count: int, threads: int) -> str:
    with running_tracker(reliable=reliable, threads=threads) as bench:
        bench.warm_up(frames[0])
        sent = {}
        for index in paced(rate, count):
            frame = stamped(frames[index % len(frames)], time.time_ns())
            sent[frame.stamp_ns] = time.monotonic()
            bench.camera.publish(frame)
        time.sleep(1)
    answers = {stamp: bench.answers[stamp] for stamp in sent if stamp in bench.answers}
    latencies = [(answer.time - sent[stamp]) * 1e3 for stamp, answer in answers.items()]
    median, high = np.percentile(latencies or [np.nan], [50, 95])
    return (
        f"{'reliable' if reliable else 'best effort':12}"
        f"{len(answers)}/{count} answered ({len(answers) / count:.1%}), "
        f"{sum(answer.has_hand for answer in answers.values())} with a hand; "
        f"sent at {(count - 1) / np.ptp(list(sent.values())):.1f} Hz; "
        f"publish to receive: median {median:.1f} ms, 95th percentile {high:.1f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--input", type=Path, default=DEMO, help="A stereo recording.")
    parser.add_argument("--size", type=parse_size, default=(640, 480), metavar="WxH")
    parser.add_argument("--encoding", choices=("bgr8", "mono8"), default="bgr8")
    parser.add_argument("--rate", type=float, default=30.0)
    parser.add_argument("--frames", type=int, default=600)
    parser.add_argument("--threads", type=int, default=2, help="The tracker's.")
    parser.add_argument("--no-profile", action="store_true", help="Keep Fast DDS's defaults.")
    options = parser.parse_args()
    keep_on_this_machine()
    if not options.no_profile:
        prefer_shipped_profile()
    frames = load_frames(options.input, options.size, grey=options.encoding == "mono8")
    for reliable in (True, False):
        print(
            measure(
                frames,
                reliable=reliable,
                rate=options.rate,
                count=options.frames,
                threads=options.threads,
            ),
            flush=True,
        )


if __name__ == "__main__":
    main()
