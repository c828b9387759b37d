import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn
from torch.utils._python_dispatch import TorchDispatchMode

from hand_pose_ros.errors import InputError
from hand_pose_ros.networks import conversion, load_network, loading, registry
from hand_pose_ros.networks.checkpoints import Identity, save_weights
from hand_pose_ros.networks.registry import Architecture, find_model
from hand_pose_ros.networks.torch_engine import TorchEngine

SECOND_START = """
import sys
import numpy as np
from hand_pose_ros.networks import load_network
network = load_network("loc_seg", device="auto" if sys.argv[1] == "cpu" else "cpu")
network(np.zeros((2, 160, 224, 3)))
sys.exit("torch" in sys.modules)
"""


class Mixer(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(4, 3)

    def example_inputs(self, batch):
        return torch.zeros(batch, 4), torch.zeros(batch, 2, 3)

    def forward(self, vector, matrix):
        return self.layer(vector), matrix * self.layer(vector)[:, None]


@pytest.fixture
def mixer_weights(empty_cache, tmp_path, monkeypatch):
    """Registers `Mixer`, with stand-in source text, and gives the path of its weights."""
    architecture = Architecture(factory="hand_pose_ros.mixer:Mixer", needs_f32=True)
    monkeypatch.setitem(registry.TRAINED, "mixer", {"fast": architecture})
    monkeypatch.setitem(sys.modules, "hand_pose_ros.mixer", sys.modules[__name__])
    monkeypatch.setattr(conversion, "_PACKAGE", tmp_path)
    (tmp_path / "mixer.py").write_text("from hand_pose_ros.parts import part\n")
    (tmp_path / "parts.py").write_text("part = 1\n")
    save_weights(Mixer(), tmp_path / "mixer.safetensors", Identity("mixer", "fast"))
    return tmp_path / "mixer.safetensors"


def assert_runs_mixer(network, weights):
    module, rng = find_model("mixer", weights).load(), np.random.default_rng(0)
    calls = [(rng.random((rows, 4)), rng.random((rows, 2, 3))[..., ::-1]) for rows in (1, 2, 5, 1)]
    # All calls come first: a later one must not overwrite an earlier one's results.
    for inputs, outputs in [(inputs, network(*inputs)) for inputs in calls]:
        expected = module(*(torch.tensor(array.astype(np.float32)) for array in inputs))
        torch.testing.assert_close(tuple(map(torch.tensor, outputs)), expected)


@pytest.mark.parametrize(("batch", "threads"), [(1, 1), (2, 2), (4, 3)])
def test_openvino_takes_several_inputs_with_any_number_of_rows(mixer_weights, batch, threads):
    network = load_network(
        "mixer", batch=batch, threads=threads, device="cpu", weights=mixer_weights
    )
    assert_runs_mixer(network, mixer_weights)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_torch_takes_several_inputs_with_any_number_of_rows(mixer_weights, device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no CUDA device")
    module = find_model("mixer", mixer_weights).load()
    assert_runs_mixer(TorchEngine(module, batch=2, device=device), mixer_weights)


@pytest.mark.parametrize("name", sorted(registry.TRAINED))
def test_a_shipped_network_gives_the_same_in_both_engines(name):
    module, rng = find_model(name).load(), np.random.default_rng(0)
    inputs = [
        rng.integers(1, 256 if example.dtype is torch.uint8 else 3, example.shape).astype(
            example.numpy().dtype
        )
        for example in module.example_inputs(1)
    ]
    in_torch = TorchEngine(module, batch=1, device="cpu")(*inputs)
    for ours, theirs in zip(load_network(name, device="cpu")(*inputs), in_torch, strict=True):
        assert np.abs(ours - theirs).mean() < 0.05 * (np.abs(theirs).mean() + 1)


@pytest.mark.parametrize(
    "architecture",
    [
        each
        for known in registry.TRAINED.values()
        for name, each in known.items()
        if name != "paper"
    ],
    ids=lambda each: each.factory.partition(":")[2] + "".join(each.arguments),
)
def test_a_network_can_be_recorded_as_a_cuda_graph(architecture):
    """A recording cannot copy from the host or wait for a value, as a list of indices makes it."""
    operators = set()

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
            operators.add(operator.overloadpacket.__name__)
            return operator(*args, **kwargs or {})

    module = architecture.build().eval()
    inputs = module.example_inputs(1)
    with Watch(), torch.no_grad():
        module(*inputs)
    assert "convolution" in operators
    assert not operators & {"lift_fresh", "_local_scalar_dense", "nonzero"}


def test_new_weights_or_source_are_converted_again(mixer_weights, empty_cache, tmp_path):
    def conversions():
        assert_runs_mixer(load_network("mixer", device="cpu", weights=mixer_weights), mixer_weights)
        return len(list(empty_cache.glob("openvino/*.xml")))

    assert [conversions(), conversions()] == [1, 1]
    save_weights(Mixer(), mixer_weights, Identity("mixer", "fast"))
    assert conversions() == 2
    (tmp_path / "parts.py").write_text("part = 2\n")
    assert conversions() == 3


@pytest.mark.parametrize("suffix", ["xml", "bin"])
def test_a_cache_that_was_cut_short_is_mended(mixer_weights, empty_cache, suffix):
    load_network("mixer", device="cpu", weights=mixer_weights)
    (path,) = empty_cache.glob(f"openvino/*.{suffix}")
    path.write_bytes(path.read_bytes()[:20])
    assert_runs_mixer(load_network("mixer", device="cpu", weights=mixer_weights), mixer_weights)
    assert path.stat().st_size > 20


def test_a_cache_that_cannot_be_written_only_costs_time(mixer_weights, empty_cache, caplog):
    empty_cache.parent.write_text("a file in the folder's place")
    assert_runs_mixer(load_network("mixer", device="cpu", weights=mixer_weights), mixer_weights)
    assert "cannot cache mixer" in caplog.text


def test_asking_for_cuda_without_it_is_an_error(mixer_weights):
    if torch.cuda.is_available():
        pytest.skip("there is a CUDA device")
    with pytest.raises(InputError, match="no CUDA device"):
        load_network("mixer", device="cuda", weights=mixer_weights)


def test_a_second_start_imports_no_torch_and_opens_no_internet_socket(tmp_path):
    load_network("loc_seg", device="cpu")
    command = [sys.executable, "-c", SECOND_START, loading.resolve_device("auto")]
    trace = tmp_path / "trace"
    if shutil.which("strace"):
        command = ["strace", "-f", "--seccomp-bpf", "-e", "trace=socket", "-o", trace, *command]
    assert subprocess.run(command, cwd=Path(__file__).parents[2], timeout=300).returncode == 0
    if not trace.exists():
        pytest.skip("watching the sockets needs strace")
    assert "AF_INET" not in trace.read_text()


def test_ctrl_c_is_still_an_exception_after_networks_have_been_freed():
    script = """
import signal
from hand_pose_ros.networks import load_network
first, second = (load_network("bi_pose_ren", device="cpu") for _ in range(2))
del first, second
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.raise_signal(signal.SIGINT)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "KeyboardInterrupt" in run.stderr
