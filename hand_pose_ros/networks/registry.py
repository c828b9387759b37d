"""Which networks there are. Reading this table imports no torch."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from hand_pose_ros.errors import InputError
from hand_pose_ros.networks.checkpoints import load_weights, read_identity

if TYPE_CHECKING:
    from torch import nn

SHIPPED_WEIGHTS = Path(__file__).parent / "weights"
"""Holds `<network>.safetensors`."""


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """A torch module whose inputs and outputs are tensors with one independent row per item.

    Its method `example_inputs(batch)` gives the inputs' shapes and types.
    """

    factory: str
    """`module:name` of the class or function that builds it."""
    arguments: tuple[str, ...] = ()
    needs_f32: bool = False
    """Whether bf16, the faster on CPUs that have it, is too coarse."""

    def build(self) -> "nn.Module":
        return pkgutil.resolve_name(self.factory)(*self.arguments)


def _as_published(factory: str) -> dict[str, Architecture]:
    return {
        configuration: Architecture(
            factory=f"hand_pose_ros.networks.{factory}", arguments=(configuration,), needs_f32=True
        )
        for configuration in ("paper", "paper_narrow")
    }


TRAINED: dict[str, Mapping[str, Architecture]] = {
    "loc_seg": {
        "fast": Architecture(factory="hand_pose_ros.networks.loc_seg.fast:FastLocSeg"),
        **_as_published("loc_seg.paper:PaperLocSeg"),
    },
    "four_ch_net": {
        "fast": Architecture(factory="hand_pose_ros.networks.four_ch_net.fast:FastFourChNet"),
        **_as_published("four_ch_net.paper:PaperFourChNet"),
    },
    "bi_pose_ren": {
        "fast": Architecture(factory="hand_pose_ros.networks.bi_pose_ren.fast:FastBiPoseRen"),
        **_as_published("bi_pose_ren.paper:PaperBiPoseRen"),
    },
}
"""This project's networks, by name and then by configuration."""


@dataclass(frozen=True)
class Model:
    """An architecture and the file that holds its weights."""

    name: str
    architecture: Architecture
    weights: Path

    def load(self) -> "nn.Module":
        """The torch module with its weights, in evaluation mode on the CPU."""
        module = self.architecture.build()
        load_weights(module, self.weights)
        return module.eval()


def find_checkpoints(weights: str) -> dict[str, Path]:
    """The checkpoint, or the folder's checkpoints, that a user named, by network."""
    path = Path(weights).expanduser()
    files = (sorted(path.glob("*.safetensors")) if path.is_dir() else [path]) if weights else []
    if weights and not files:
        raise InputError(f"expected .safetensors files in {path}, but it holds none")
    found: dict[str, Path] = {}
    for file in files:
        network = read_identity(file).network
        if network not in TRAINED:
            raise InputError(f"{file} holds {network}; expected one of {sorted(TRAINED)}")
        if found.setdefault(network, file) != file:
            raise InputError(f"{found[network]} and {file} both hold {network}; name one of them")
    return found


def find_model(name: str, weights: Path | str | None = None) -> Model:
    """The network called `name`, with its usual weights or those of a checkpoint."""
    path = Path(weights).expanduser() if weights else SHIPPED_WEIGHTS / f"{name}.safetensors"
    network, configuration = read_identity(path)
    if network != name:
        raise InputError(f"expected weights for {name}, but {path} holds {network}")
    known = TRAINED.get(name, {})
    if configuration not in known:
        raise InputError(
            f"{path} holds {name} in the configuration {configuration!r}; "
            f"expected one of {sorted(known)}"
        )
    return Model(name, known[configuration], path)
