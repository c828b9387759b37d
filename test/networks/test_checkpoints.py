import numpy as np
import pytest
import torch
from safetensors.numpy import load_file, save_file
from torch import nn

from hand_pose_ros.errors import InputError
from hand_pose_ros.networks import checkpoints
from hand_pose_ros.networks.checkpoints import Identity, load_weights, read_identity, save_weights
from hand_pose_ros.networks.registry import find_model


def small_module(width=4):
    return nn.Sequential(nn.Conv2d(3, width, 3), nn.BatchNorm2d(width))


@pytest.fixture
def path(tmp_path):
    save_weights(small_module(), tmp_path / "w.safetensors", Identity("small", "fast"))
    return tmp_path / "w.safetensors"


def test_weights_come_back_to_half_precision(path):
    saved, loaded = small_module().to(memory_format=torch.channels_last), small_module()
    save_weights(saved, path, Identity("small", "paper"))
    load_weights(loaded, path)
    torch.testing.assert_close(loaded.state_dict(), saved.state_dict(), rtol=1e-3, atol=1e-6)
    assert load_file(path)["0.weight"].dtype == np.float16
    assert read_identity(path) == ("small", "paper")


def test_weights_that_overflow_do_not_replace_a_good_file(path):
    before, module = path.read_bytes(), small_module()
    nn.init.constant_(module[0].bias, 1e6)
    with pytest.raises(ValueError, match=r"0\.bias"):
        save_weights(module, path, Identity("small", "fast"))
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "cannot read"),
        (lambda path: path.write_bytes(b""), "cannot read"),
        (lambda path: path.write_bytes(path.read_bytes()[:-9]), "cannot read"),
        (lambda path: path.write_bytes(path.read_bytes()[:-2] + b"ab"), "damaged"),
        (lambda path: torch.save(small_module().state_dict(), path), "cannot read"),
        (lambda path: save_file({"x": np.ones(1)}, path), "does not name its network"),
        (lambda path: save_weights(small_module(5), path, Identity("a", "b")), "does not fit"),
    ],
)
def test_an_unusable_file_is_explained(path, spoil, message):
    spoil(path)
    with pytest.raises(InputError, match=message):
        load_weights(small_module(), path)


def test_another_format_version_is_refused(path, monkeypatch):
    monkeypatch.setattr(checkpoints, "FORMAT_VERSION", "2")
    with pytest.raises(InputError, match=r"version 2, but .* has 1"):
        read_identity(path)


def test_another_network_or_configuration_is_refused(path):
    with pytest.raises(InputError, match=r"bi_pose_ren, but .* holds small"):
        find_model("bi_pose_ren", path)
    with pytest.raises(InputError, match="configuration 'fast'"):
        find_model("small", path)
