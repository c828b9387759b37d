"""Each shipped network's time for one input, without the tracker around it.

python -m benchmarks.networks [--device cpu|cuda] [--calls N]
"""

import argparse
import timeit
from functools import partial
from statistics import median

from hand_pose_ros.networks import load_network
from hand_pose_ros.networks.loading import resolve_device
from hand_pose_ros.networks.registry import TRAINED, find_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")
    parser.add_argument("--calls", type=int, default=200)
    arguments = parser.parse_args()
    device = resolve_device(arguments.device)
    for name in TRAINED:
        module = find_model(name).load()
        inputs = [(example + 1).numpy() for example in module.example_inputs(1)]  # type: ignore[operator]
        for threads in (1, 2) if device == "cpu" else (1,):
            run = partial(load_network(name, device=device, threads=threads), *inputs)
            seconds = median(timeit.repeat(run, number=1, repeat=arguments.calls))
            print(f"{name:12} {device}, threads {threads}: {1e3 * seconds:6.2f} ms")


if __name__ == "__main__":
    main()
