"""The batch of any step of a run, made in this process or by workers."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import cv2
import numpy as np
from torch.utils.data import DataLoader, Dataset

from hand_pose_ros.geometry.arrays import Array
from training.processes import Process
from training.task import Batch, Task


@dataclass
class _Steps(Dataset):
    task: Task
    rank: int

    def __getitem__(self, step: int) -> Mapping[str, Array]:
        return self.task.make_batch(np.random.default_rng([self.task.recipe.seed, self.rank, step]))


def batches(task: Task, process: Process, *, first_step: int, workers: int) -> Iterator[Batch]:
    """This process's batches, on its device. They do not depend on the number of workers."""
    loader = DataLoader(
        _Steps(task, process.rank),
        batch_size=None,
        sampler=range(first_step, task.recipe.steps),
        num_workers=workers,
        pin_memory=process.device.type == "cuda",
        # Forked workers share the task's data instead of each holding a copy.
        multiprocessing_context="fork" if workers else None,
        worker_init_fn=_start_worker,
    )
    for batch in loader:
        yield {name: data.to(process.device, non_blocking=True) for name, data in batch.items()}


def _start_worker(_: int) -> None:
    cv2.setNumThreads(0)
    # A signal to the whole process group must leave the workers running while the trainer saves.
    os.setpgrp()
