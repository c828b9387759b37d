"""Runs a network on the CPU through OpenVINO."""

import numpy as np

from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.networks.conversion import converted
from hand_pose_ros.networks.openvino_import import CORE, openvino
from hand_pose_ros.networks.registry import Model


class OpenVinoEngine:
    """Runs up to `batch` rows side by side, each on its share of the threads.

    Rows that run side by side need not wait for each other after every layer, as a batch would.
    """

    def __init__(self, model: Model, *, batch: int, threads: int) -> None:
        graph, f32 = converted(model), model.architecture.needs_f32
        self._requests = make_requests(graph, threads=threads, streams=min(batch, threads), f32=f32)

    def __call__(self, *inputs: Array) -> tuple[Array, ...]:
        rows, width = list(zip(*inputs, strict=True)), len(self._requests)
        results = []
        for start in range(0, len(rows), width):
            results += self._run(rows[start : start + width])
        return tuple(np.concatenate(output) for output in zip(*results, strict=True))

    def _run(self, rows: list[tuple[Array, ...]]) -> list[list[Array]]:
        requests = self._requests[: len(rows)]
        for request, row in zip(requests, rows, strict=True):
            for tensor, values in zip(request.input_tensors, row, strict=True):
                tensor.data[0] = values
        if len(rows) == 1:
            requests[0].infer(share_outputs=True)
        else:
            for request in requests:
                request.start_async()
            for request in requests:
                request.wait()
        return [[tensor.data.copy() for tensor in request.output_tensors] for request in requests]


def make_requests(
    graph: openvino.Model, *, threads: int, streams: int, f32: bool
) -> list[openvino.InferRequest]:
    """Warmed-up requests that can run at once, on `threads` in all."""
    bf16 = not f32 and "BF16" in CORE.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    settings = {
        "INFERENCE_NUM_THREADS": threads,
        "NUM_STREAMS": streams,
        "INFERENCE_PRECISION_HINT": "bf16" if bf16 else "f32",
        # A pinned thread cannot leave a core that a camera driver or another node is using.
        "ENABLE_CPU_PINNING": False,
    }
    compiled = CORE.compile_model(graph, "CPU", settings)
    requests = [compiled.create_infer_request() for _ in range(streams)]
    for request in requests:
        for tensor in request.input_tensors:
            tensor.data[...] = 0
        request.start_async()
    for request in requests:
        request.wait()
    return requests
