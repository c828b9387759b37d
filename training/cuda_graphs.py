"""Records a training step for CUDA, where small kernels take longer to launch than to run."""

from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor

_PLAIN_CALLS = 3
"""cuDNN picks its kernels, and an optimiser makes its state, before the recording."""


class Replayed[R]:
    """Calls `work` a few times, then replays its kernels and returns the same tensors, refilled.

    `work` must read tensors that stay in place, copy nothing from the host and never wait.
    """

    def __init__(self, work: Callable[[], R]) -> None:
        self._work = work
        self._calls = 0
        self._graph, self._stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()

    def __call__(self) -> R:
        self._calls += 1
        if self._calls <= _PLAIN_CALLS:
            torch.cuda.synchronize()
            with torch.cuda.stream(self._stream):
                result = self._work()
            torch.cuda.synchronize()
            return result
        if self._calls == _PLAIN_CALLS + 1:
            # The data loader's thread goes on pinning memory meanwhile.
            with torch.cuda.graph(
                self._graph, stream=self._stream, capture_error_mode="thread_local"
            ):
                self._result = self._work()
        self._graph.replay()
        return self._result


@cache
def constant_on(constant: Tensor, device: torch.device) -> Tensor:
    """A module-level tensor's copy on a device, made once."""
    return constant.to(device)
