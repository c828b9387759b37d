"""How fast the renderer is, and whether the peer takes its pictures for hands.

python -m benchmarks.synthetic [--pairs N] [--seeds N] [--frames N]
"""

import argparse
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from benchmarks.peer import run_peer
from hand_pose_ros.geometry.arrays import norm
from hand_pose_ros.recordings import ReadOptions
from hand_pose_ros.recordings.pose_files import read_poses
from training.__main__ import main as training_command
from training.synthetic import close_ups, frames


def peer_errors(seed: int, frame_count: int) -> list[float]:
    """For each frame in which the peer finds the hand, its mean error over the hand's box."""
    with TemporaryDirectory() as scratch:
        folder, poses = Path(scratch, "recording"), Path(scratch, "peer.jsonl")
        training_command(["render", f"--out={folder}", f"--frames={frame_count}", f"--seed={seed}"])
        run_peer(folder, poses, ReadOptions(mono=True))
        pairs = [
            (np.asarray(truth.hands[0].pixels), np.asarray(found.hands[0].pixels))
            for truth, found in zip(
                read_poses(folder / "truth.jsonl"), read_poses(poses), strict=True
            )
            if found.hands
        ]
    return [norm(found - truth).mean() / np.ptp(truth, axis=0).max() for truth, found in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=200, help="to time")
    parser.add_argument("--seeds", type=int, default=5, help="recordings to show the peer")
    parser.add_argument("--frames", type=int, default=150, help="in each")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    for stream in (close_ups, frames):
        for _ in range(2):  # the first pass draws the textures and compiles the shaders
            start = time.process_time()
            count = sum(1 for _ in islice(stream(0), arguments.pairs))
        print(f"{stream.__name__}: {count / (time.process_time() - start):.1f} pairs a CPU second")
    for seed in range(arguments.seeds):
        errors = peer_errors(seed, arguments.frames)
        share = len(errors) / arguments.frames
        print(
            f"seed {seed}: the peer finds {share:.0%}, {np.mean(errors):.1%} of the hand's size off"
        )


if __name__ == "__main__":
    main()
