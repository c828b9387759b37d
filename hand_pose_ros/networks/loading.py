"""Puts a network on the engine that suits this machine."""

import ctypes
from pathlib import Path
from typing import Literal, Protocol

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.networks.registry import Model, find_model

type Device = Literal["auto", "cpu", "cuda"]


class Network(Protocol):
    def __call__(self, *inputs: Array) -> tuple[Array, ...]:
        """The module's outputs, as new float32 arrays. Each input has the same number of rows."""


def load_network(
    name: str,
    *,
    batch: int = 1,
    device: Device = "auto",
    threads: int = 2,
    weights: Path | str | None = None,
) -> Network:
    """A network that is ready for calls of 1 to `batch` rows, and accepts more.

    It serves one caller at a time. Nothing is downloaded.
    """
    return start_model(find_model(name, weights), batch=batch, device=device, threads=threads)


def start_model(model: Model, *, batch: int = 1, device: Device = "auto", threads: int) -> Network:
    if resolve_device(device) == "cuda":
        from hand_pose_ros.networks.torch_engine import TorchEngine

        return TorchEngine(model.load(), batch=batch, device="cuda")
    from hand_pose_ros.networks.openvino_engine import OpenVinoEngine

    return OpenVinoEngine(model, batch=batch, threads=threads)


def resolve_device(device: Device) -> Literal["cpu", "cuda"]:
    if device != "cpu" and _has_cuda():
        return "cuda"
    if device == "cuda":
        raise InputError("device is cuda, but torch finds no CUDA device; use auto or cpu")
    return "cpu"


def _has_cuda() -> bool:
    """Asks the driver first, which spares a machine without a GPU the import of torch."""
    try:
        if ctypes.CDLL("libcuda.so.1").cuInit(0) != 0:
            return False
    except OSError:
        return False
    import torch

    return torch.cuda.is_available()
