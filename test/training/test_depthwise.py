import pytest
import torch
from torch import nn

from training.depthwise import FastDepthwiseGradients


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize(("kernel", "stride", "padding"), [(3, 1, 1), (5, 1, 2), (5, 2, 0)])
def test_the_gradients_are_those_of_torch(kernel, stride, padding, bias):
    torch.manual_seed(0)
    layer = nn.Conv2d(6, 6, kernel, stride, padding, groups=6, bias=bias)
    planes = torch.randn(2, 6, 11, 14, requires_grad=True)
    with FastDepthwiseGradients():
        ours = layer(planes)
    theirs = layer(planes)

    assert type(ours.grad_fn) is not type(theirs.grad_fn)
    gradients = [
        torch.autograd.grad(output.square().sum(), [planes, *layer.parameters()])
        for output in (ours, theirs)
    ]
    torch.testing.assert_close(*gradients, rtol=1e-4, atol=1e-4)
