"""Fills caches on every core."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import cv2
from threadpoolctl import threadpool_limits
from tqdm import tqdm


def shards_of(count: int, size: int) -> list[range]:
    """The numbers below `count`, in runs of `size`; the last may be shorter."""
    return [range(start, min(start + size, count)) for start in range(0, count, size)]


def on_all_cores[J, R](work: Callable[[J], R], jobs: Sequence[J], label: str) -> list[R]:
    """`work` must be importable: neither an OpenGL context nor CUDA survives a fork."""
    workers = min(len(jobs), len(os.sched_getaffinity(0)))
    if workers <= 1:
        return [work(job) for job in jobs]
    with ProcessPoolExecutor(workers, get_context("spawn"), _use_one_thread) as pool:
        return list(tqdm(pool.map(work, jobs), label, len(jobs), leave=False, disable=None))


def _use_one_thread() -> None:
    cv2.setNumThreads(0)
    threadpool_limits(1)
