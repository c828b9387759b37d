"""Runs a module in torch. On CUDA each batch size is one recorded graph, launched in one call."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hand_pose_ros.geometry.arrays import Array

_WARM_UP_RUNS = 3

type _Step = Callable[[], tuple[Tensor, ...]]


class TorchEngine:
    def __init__(self, module: Any, *, batch: int, device: str) -> None:
        self._module = module.to(device).eval()
        self._device = torch.device(device)
        self._prepared = cache(self._prepare)
        for rows in range(1, batch + 1):
            self._prepared(rows)

    @torch.no_grad()
    def __call__(self, *inputs: Array) -> tuple[Array, ...]:
        buffers, run = self._prepared(len(inputs[0]))
        for buffer, values in zip(buffers, inputs, strict=True):
            buffer.copy_(torch.from_numpy(np.require(values, requirements=["C", "W"])))
        return tuple(output.to("cpu", torch.float32, copy=True).numpy() for output in run())

    @torch.no_grad()
    def _prepare(self, rows: int) -> tuple[list[Tensor], _Step]:
        """Input buffers, and a function that runs the module on what they hold."""
        buffers = [example.to(self._device) for example in self._module.example_inputs(rows)]

        def run() -> tuple[Tensor, ...]:
            return self._module(*buffers)

        return buffers, _record(run) if self._device.type == "cuda" else run


def _record(run: _Step) -> _Step:
    # cuDNN picks its kernels in the first runs, which must be over before the recording.
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(_WARM_UP_RUNS):
            run()
    torch.cuda.current_stream().wait_stream(stream)
    graph = torch.cuda.CUDAGraph()
    # The tracker's other thread may be running another network meanwhile.
    with torch.cuda.graph(graph, capture_error_mode="thread_local"):
        outputs = run()

    def replay() -> tuple[Tensor, ...]:
        graph.replay()
        return outputs

    return replay
