"""Where a run takes place: one process, or those that `torchrun` started."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

import torch
from torch import distributed

from hand_pose_ros.networks.loading import Device, resolve_device

_LONGEST_WAIT = timedelta(hours=6)
"""One process may be filling a cache while the others wait."""


@dataclass(frozen=True, kw_only=True)
class Process:
    device: torch.device
    rank: int = 0
    local_rank: int = 0
    count: int = 1

    @property
    def leads(self) -> bool:
        """Whether this is the process that validates, reports and writes files."""
        return self.rank == 0

    @property
    def has_bf16(self) -> bool:
        if self.device.type == "cuda":
            return torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.cpu._is_avx512_bf16_supported()

    def from_leader[T](self, value: T) -> T:
        """The leader's value, in every process."""
        box = [value]
        if self.count > 1:
            distributed.broadcast_object_list(box, src=0, device=torch.device("cpu"))
        return box[0]

    @contextmanager
    def local_leader_first(self) -> Iterator[None]:
        """One process on each machine runs the block before the others do."""
        if self.local_rank > 0:
            distributed.barrier()
        yield
        if self.local_rank == 0 and self.count > 1:
            distributed.barrier()


@contextmanager
def join(device: Device) -> Iterator[Process]:
    """This process, connected to its fellows if it has any."""
    count, rank = int(os.environ.get("WORLD_SIZE", 1)), int(os.environ.get("RANK", 0))
    local_rank = int(os.environ.get("LOCAL_RANK", 0))
    place, backend = torch.device("cpu"), "gloo"
    if resolve_device(device) == "cuda":
        place, backend = torch.device("cuda", local_rank), "cpu:gloo,cuda:nccl"
        torch.cuda.set_device(place)
        torch.backends.cudnn.benchmark = True
    if count > 1:
        distributed.init_process_group(backend, timeout=_LONGEST_WAIT)
    try:
        yield Process(device=place, rank=rank, local_rank=local_rank, count=count)
    finally:
        if count > 1:
            distributed.destroy_process_group()
