"""Each stand-in network's time on the CPU, and the ways to run two crops on two threads.

python -m benchmarks.networks [--calls N] [--threads N]
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from statistics import median

import numpy as np

from hand_pose_ros.networks import LandmarkEstimator, PalmDetector, load_network
from hand_pose_ros.networks.conversion import converted
from hand_pose_ros.networks.openvino_engine import make_requests
from hand_pose_ros.networks.pretrained import fetch_pretrained
from hand_pose_ros.networks.registry import STAND_INS, find_model


def ways_to_run(name: str, threads: int) -> dict[str, Callable[[], object]]:
    size = PalmDetector.SIZE if name.startswith("palm") else LandmarkEstimator.SIZE
    pair = np.random.default_rng(0).integers(0, 256, (2, size, size, 3), np.uint8)
    network = load_network(name, batch=2, device="cpu", threads=threads)
    in_turn = load_network(name, batch=1, device="cpu", threads=threads)
    one_thread = load_network(name, device="cpu", threads=1)
    graph = converted(find_model(name), batch=2)
    (batched,) = make_requests(graph, threads=threads, streams=1, f32=False)
    return {
        "one image, one thread": partial(one_thread, pair[:1]),
        "one image": partial(network, pair[:1]),
        "two, side by side (as shipped)": partial(network, pair),
        "two, in turn": partial(in_turn, pair),
        "two, as one batch": partial(batched.infer, pair),
    }


def milliseconds(run: Callable[[], object], calls: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        run()
        return time.perf_counter() - start

    return 1000 * median(once() for _ in range(calls))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("names", nargs="*", default=list(STAND_INS), metavar="NETWORK")
    parser.add_argument("--calls", type=int, default=200)
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    fetch_pretrained()
    for name in arguments.names:
        print(f"{name}, {arguments.threads} threads, median of {arguments.calls} calls")
        for way, run in ways_to_run(name, arguments.threads).items():
            print(f"  {way:32}{milliseconds(run, arguments.calls):7.2f} ms")


if __name__ == "__main__":
    main()
