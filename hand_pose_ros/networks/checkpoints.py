"""Weights as fp16 safetensors files that say what they are. Loading one runs no code."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.networks.files import replacing

if TYPE_CHECKING:
    from torch import nn

FORMAT_VERSION = "1"


class Identity(NamedTuple):
    network: str
    configuration: str


def save_weights(
    module: "nn.Module", path: Path, identity: Identity, *, notes: Mapping[str, str] | None = None
) -> None:
    """Write a module's state. `notes` go into the metadata, for people to read."""
    arrays = {
        name: (tensor.half() if tensor.is_floating_point() else tensor).contiguous().cpu().numpy()
        for name, tensor in module.state_dict().items()
    }
    if unusable := [name for name, array in arrays.items() if not np.isfinite(array).all()]:
        raise ValueError(f"weights must be finite in fp16, but these are not: {unusable}")
    metadata = {**(notes or {}), **identity._asdict()}
    metadata |= {"format_version": FORMAT_VERSION, "sha256": _digest(arrays)}
    with replacing(path) as scratch:
        scratch.write_bytes(save(arrays, metadata))


def read_identity(path: Path) -> Identity:
    """Which network a file holds."""
    metadata = _read_metadata(path)
    return Identity(*(metadata[field] for field in Identity._fields))


def require_identity(path: Path, expected: Identity) -> None:
    if (held := read_identity(path)) != expected:
        raise InputError(
            f"expected weights for {' '.join(expected)}, but {path} holds {' '.join(held)}"
        )


def load_weights(module: "nn.Module", path: Path) -> None:
    import torch

    digest, arrays = _read_metadata(path)["sha256"], load_file(path)
    if _digest(arrays) != digest:
        raise InputError(f"{path} is damaged: its weights do not match its checksum")
    stored = {name: torch.from_numpy(array) for name, array in arrays.items()}
    try:
        module.load_state_dict(stored)
    except RuntimeError as error:
        raise InputError(f"{path} does not fit this version of the network. {error}") from None


def _read_metadata(path: Path) -> dict[str, str]:
    try:
        with safe_open(path, framework="numpy") as file:
            metadata = file.metadata() or {}
    except (OSError, SafetensorError) as error:
        raise InputError(f"cannot read {path} as a safetensors file: {error}") from None
    if not metadata.keys() >= {"format_version", "sha256", *Identity._fields}:
        raise InputError(f"{path} does not name its network; expected a hand_pose_ros checkpoint")
    if metadata["format_version"] != FORMAT_VERSION:
        raise InputError(
            f"expected format version {FORMAT_VERSION}, but {path} has {metadata['format_version']}"
        )
    return metadata


def _digest(arrays: Mapping[str, Array]) -> str:
    return hashlib.sha256(b"".join(arrays[name].tobytes() for name in sorted(arrays))).hexdigest()
