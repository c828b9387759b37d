"""The tracker node's memory and latency over many frames, and how soon it recovers from faults."""

import argparse
import signal
import time
from dataclasses import replace
from itertools import batched

import numpy as np

from benchmarks.live import DEMO, Bench, load_frames, paced, running_tracker, stamped
from benchmarks.memory import resident_megabytes
from hand_pose_ros.nodes.dds import keep_on_this_machine, prefer_shipped_profile
from hand_pose_ros.recordings import Frame
from hand_pose_ros.recordings.recording import nominal_stamp_ns
from hand_pose_ros.stamps import NANOSECONDS

RATE = 30
_CYCLE = 500
"""Frames from one hand's entry to the next."""


def soak(bench: Bench, *, count: int, hand_share: float) -> None:
    """Each frame is sent when the last is answered."""
    frames = load_frames(DEMO, (320, 240), grey=True)
    empty = replace(frames[0], images=tuple(map(np.zeros_like, frames[0].images)))
    bench.warm_up(frames[0])
    print("frames    memory MB   median ms with a hand   without   unanswered")
    for batch in batched(range(count), max(1, count // 10)):
        latencies: dict[bool, list[float]] = {True: [], False: []}
        for index in batch:
            has_hand = index % _CYCLE < hand_share * _CYCLE
            frame = frames[index % len(frames)] if has_hand else empty
            if latency := bench.exchange(stamped(frame, nominal_stamp_ns(index))):
                latencies[has_hand].append(latency * 1e3)
        with_hand, without = (np.median(each or [np.nan]) for each in latencies.values())
        lost = len(batch) - sum(map(len, latencies.values()))
        print(
            f"{batch[-1] + 1:7} {resident_megabytes(bench.tracker.pid):11.1f} "
            f"{with_hand:23.1f} {without:9.1f} {lost:12}",
            flush=True,
        )


class Faults:
    """Streams a still hand at the camera's rate, with faults in between."""

    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._offset_ns = 0

    def run(self) -> None:
        frame, larger = (load_frames(DEMO, size)[0] for size in ((640, 480), (800, 600)))
        left = frame.images[0]
        self._bench.warm_up(frame)
        self._report("no fault", frame)
        for name, reliable in (("restarts as best effort", False), ("restarts as reliable", True)):
            self._bench.unplug()
            time.sleep(1)
            self._bench.plug_in(reliable=reliable)
            self._report(f"the camera {name}", frame)
        self._report(
            "the right eye drops out (to a one-eyed hand)", _with(frame, left), stereo=False
        )
        self._report("the right eye is back", frame)
        self._stream(_with(frame, None, frame.images[1]))
        self._report("the left eye is back", frame)
        self._report("the resolution grows", larger)
        self._report("the resolution shrinks", frame)
        for name, seconds in (("forwards", 100), ("back", -200)):
            self._offset_ns += seconds * NANOSECONDS
            self._report(f"time jumps {name}", frame)
        noise = np.random.default_rng(0).integers(256, size=left.shape, dtype=np.uint8)
        for name, image in (("empty", left[:, :0]), ("corrupt", noise)):
            self._stream(_with(frame, image, image), count=3)
            self._report(f"after {name} images", frame)

    def _stream(self, frame: Frame, count: int = 2 * RATE) -> list[int]:
        stamps = []
        for _ in paced(RATE, count):
            stamps.append(time.time_ns() + self._offset_ns)
            self._bench.camera.publish(stamped(frame, stamps[-1]))
        time.sleep(1 / RATE)
        return stamps

    def _report(self, fault: str, frame: Frame, *, stereo: bool = True) -> None:
        start = time.monotonic()
        answers = filter(None, map(self._bench.answers.get, self._stream(frame)))
        times = [each.time for each in answers if (each.is_stereo if stereo else each.has_hand)]
        print(f"{fault:46}{f'{times[0] - start:.2f} s' if times else 'not within 2 s'}", flush=True)


def _with(frame: Frame, *images: np.ndarray | None) -> Frame:
    return replace(frame, images=images)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=100_000, help="0 for the faults alone.")
    parser.add_argument("--hand-share", type=float, default=0.1, help="Of the frames.")
    options = parser.parse_args()
    keep_on_this_machine()
    prefer_shipped_profile()
    with running_tracker() as bench:
        if options.frames:
            soak(bench, count=options.frames, hand_share=options.hand_share)
        print("\nfrom a fault's end to the next hand")
        Faults(bench).run()
        start = time.monotonic()
        bench.tracker.send_signal(signal.SIGINT)
        status = bench.tracker.wait()
        print(f"\nCtrl-C: exit status {status} after {time.monotonic() - start:.2f} s")


if __name__ == "__main__":
    main()
