"""Converts a torch module for OpenVINO once, so that later starts need no torch."""

import hashlib
import logging
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

from hand_pose_ros.networks.files import cache_folder, replacing
from hand_pose_ros.networks.openvino_import import CORE, openvino
from hand_pose_ros.networks.registry import Model

_PACKAGE = Path(__file__).parents[1]
_OWN_IMPORT = re.compile(r"^from (hand_pose_ros[\w.]+) import", re.MULTILINE)

_log = logging.getLogger(__name__)


def converted(model: Model, *, batch: int = 1) -> openvino.Model:
    """The model as OpenVINO's graph for exactly `batch` rows, from the cache if it is there."""
    path = cache_folder() / "openvino" / f"{model.name}-{batch}-{_cache_key(model)}.xml"
    try:
        return CORE.read_model(path)
    except RuntimeError:
        _log.info("converting %s for this CPU; later starts will be quicker", model.name)
    graph = _convert(model.load(), batch)
    try:
        with replacing(path) as scratch:
            openvino.save_model(graph, scratch, compress_to_fp16=False)
            scratch.with_suffix(".bin").replace(path.with_suffix(".bin"))
    except OSError as error:
        _log.warning("cannot cache %s, so every start will be slow: %s", model.name, error)
    return graph


def _convert(module: Any, batch: int) -> openvino.Model:
    import torch

    examples = module.example_inputs(batch)
    with torch.no_grad():
        program = torch.export.export(module, examples)
    return openvino.convert_model(program, input=[list(example.shape) for example in examples])


def _cache_key(model: Model) -> str:
    """Changes with the weights, the module's source and the converting libraries."""
    architecture = model.architecture
    recipe = (architecture.factory, architecture.arguments, version("torch"), version("openvino"))
    digest = hashlib.sha256(model.weights.read_bytes() + repr(recipe).encode())
    for source in _sources(architecture.factory.partition(":")[0]):
        digest.update(source.encode())
    return digest.hexdigest()[:20]


def _sources(module: str) -> list[str]:
    """The text of a module of this package and of those it imports, found without running it."""
    modules, sources = [module], []
    for name in modules:
        stem = _PACKAGE.joinpath(*name.split(".")[1:])
        path = stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")
        sources.append(path.read_text(encoding="utf-8"))
        modules += sorted(set(_OWN_IMPORT.findall(sources[-1])) - set(modules))
    return sources
