"""Copies a .tflite file's weights into a torch module that declares the same layers in order."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import tflite
import torch
from torch import nn

from hand_pose_ros.geometry.arrays import Array

_OPERATOR = tflite.BuiltinOperator
_TORCH_AXES = {
    _OPERATOR.CONV_2D: (0, 3, 1, 2),
    _OPERATOR.DEPTHWISE_CONV_2D: (3, 0, 1, 2),
    _OPERATOR.FULLY_CONNECTED: (0, 1),
}
_DTYPES = {tflite.TensorType.FLOAT16: np.float16, tflite.TensorType.FLOAT32: np.float32}


def load_tflite_weights(module: nn.Module, path: Path) -> None:
    weights = zip(module.state_dict(), _weights(path), strict=True)
    module.load_state_dict({name: torch.tensor(values) for name, values in weights})


def _weights(path: Path) -> Iterator[Array]:
    """Kernels, biases and slopes in the order of their use, with torch's order of axes."""
    model = tflite.Model.GetRootAs(path.read_bytes())
    graph = model.Subgraphs(0)
    stored_as: dict[int, int] = {}

    def constant(index: int) -> Array:
        tensor = graph.Tensors(stored_as.get(index, index))
        data = model.Buffers(tensor.Buffer()).DataAsNumpy()
        return data.view(_DTYPES[tensor.Type()]).reshape(tensor.ShapeAsNumpy())

    for operator in map(graph.Operators, range(graph.OperatorsLength())):
        code = model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode()
        if code == _OPERATOR.DEQUANTIZE:
            stored_as[operator.Outputs(0)] = operator.Inputs(0)
        elif code == _OPERATOR.PRELU:
            yield constant(operator.Inputs(1)).ravel()
        elif code in _TORCH_AXES:
            yield constant(operator.Inputs(1)).transpose(_TORCH_AXES[code])
            yield constant(operator.Inputs(2))
