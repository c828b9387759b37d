import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from hand_pose_ros.errors import InputError
from hand_pose_ros.networks.checkpoints import Identity, read_identity, save_weights
from training import task  # noqa: F401 - must be imported before any test renders
from training.__main__ import main
from training.commands import find_task

HERE = Path(__file__).parent
TASK = "toy_task:SpotTask"


@pytest.fixture(autouse=True)
def _toy_task_on_one_thread(monkeypatch):
    monkeypatch.syspath_prepend(HERE)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def arguments(folder, *more, changes=()):
    more += ("--set", *changes) if changes else ()
    return ["train", TASK, "--out", str(folder), "--device", "cpu", *map(str, more)]


def train(folder, *more, changes=()):
    main(arguments(folder, *more, changes=changes))
    return standing(folder)


def standing(folder):
    return json.loads((folder / "summary.json").read_text())["standing"]


def launch(command, **environment):
    environment |= {"PYTHONPATH": str(HERE), "OMP_NUM_THREADS": "1"}
    return subprocess.run(
        [sys.executable, *command], cwd=HERE.parents[1], env=os.environ | environment, timeout=600
    ).returncode


def assert_same_weights(first, second):
    states = [torch.load(folder / "state.pt")["learner"]["model"] for folder in (first, second)]
    torch.testing.assert_close(*states, rtol=0, atol=0)


def test_a_run_learns_and_leaves_weights_and_curves(tmp_path):
    result = train(tmp_path)
    curves = EventAccumulator(str(tmp_path)).Reload()
    errors = curves.Scalars("validation/error_mm")
    assert [point.step for point in errors] == [0, 20, 40, 60]
    assert result["best"]["error_mm"] == pytest.approx(min(point.value for point in errors))
    assert result["best"]["error_mm"] < errors[0].value / 4
    assert 0 < curves.Scalars("time/network_share")[-1].value < 1
    assert read_identity(tmp_path / "best.safetensors") == ("spot", "toy")


def test_a_killed_and_resumed_run_ends_with_the_same_weights(tmp_path):
    broken, unbroken = tmp_path / "broken", tmp_path / "unbroken"
    status = launch(["-m", "training", *arguments(broken)], SIGNAL="SIGKILL", SIGNAL_AT_BATCH="33")
    assert status == -signal.SIGKILL
    assert 20 <= standing(broken)["step"] < 33
    assert train(broken)["best"] == train(unbroken)["best"]
    assert_same_weights(broken, unbroken)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_an_interrupted_run_loses_no_step(tmp_path, monkeypatch, name):
    monkeypatch.setenv("SIGNAL", name)
    monkeypatch.setenv("SIGNAL_AT_BATCH", "7")
    assert train(tmp_path)["step"] == 7


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_pauses_and_workers_do_not_change_the_result(tmp_path):
    paused, unbroken = tmp_path / "paused", tmp_path / "unbroken"
    assert [train(paused, "--pause-after", 0)["step"] for _ in range(2)] == [1, 2]
    train(paused, "--workers", 1)
    train(unbroken)
    assert_same_weights(paused, unbroken)


def test_two_processes_under_torchrun_learn(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2"]
    torchrun += ["--master-addr=127.0.0.1", f"--master-port={port}"]
    assert launch([*torchrun, "-m", "training", *arguments(tmp_path)], GLOO_SOCKET_IFNAME="lo") == 0
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["settings"]["processes"] == 2
    assert summary["standing"]["best"]["error_mm"] < 0.4


def test_a_time_budget_ends_the_run_with_a_validation(tmp_path, capsys):
    result = train(tmp_path, changes=["steps=100000000", "minutes=0.005"])
    output = capsys.readouterr().out
    assert f"step {result['step']}, " in output
    assert f"Finished at step {result['step']}" in output


def test_starting_from_weights_never_hands_back_worse_ones(tmp_path):
    first = train(tmp_path / "first")["best"]
    weights = tmp_path / "first" / "best.safetensors"
    ruinous = ["steps=2", "learning_rate=5"]
    second = train(tmp_path / "second", "--weights", weights, changes=ruinous)["best"]
    assert second == {"step": 0, "error_mm": pytest.approx(first["error_mm"], abs=0.005)}


def test_another_networks_weights_are_refused(tmp_path):
    save_weights(torch.nn.Linear(1, 1), tmp_path / "other", Identity("locseg", "paper"))
    with pytest.raises(SystemExit, match=r"spot toy, but .* holds locseg paper"):
        train(tmp_path / "run", "--weights", tmp_path / "other")


def test_a_run_is_not_resumed_with_another_recipe(tmp_path):
    train(tmp_path, "--pause-after", 0)
    with pytest.raises(SystemExit, match="seed was 0 and is now 1"):
        train(tmp_path, changes=["seed=1"])


def test_weights_without_a_state_are_not_overwritten(tmp_path):
    (tmp_path / "best.safetensors").write_text("weeks of work")
    with pytest.raises(SystemExit, match="another run's weights"):
        train(tmp_path)


def test_a_few_bad_batches_are_skipped_and_many_stop_the_run(tmp_path):
    assert train(tmp_path / "few", changes=["bad_labels=0.1"])["best"]["error_mm"] < 0.5
    with pytest.raises(SystemExit, match="not finite"):
        train(tmp_path / "many", changes=["bad_labels=1"])


@pytest.mark.parametrize(
    ("change", "message"),
    [("stepz=3", "one of steps, minutes"), ("steps=-1", "steps: .* got -1"), ("steps", "NAME=")],
)
def test_a_bad_recipe_is_named(tmp_path, change, message):
    with pytest.raises(SystemExit, match=message):
        train(tmp_path, changes=[change])


def test_an_unknown_task_is_named():
    with pytest.raises(InputError, match="got 'nothing'"):
        find_task("nothing")


def test_a_fast_recipe_refuses_to_run_without_real_photos(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(find_task(TASK), "identity", Identity("spot", "fast"))
    with pytest.raises(SystemExit, match=r"real photos.*python -m training photos"):
        train(tmp_path / "run")


def test_a_task_may_render_before_its_optimiser_is_made():
    script = "import training.task, training.synthetic as s, torch; s.close_up(0, 0, 'train')"
    assert launch(["-c", f"{script}; torch.optim.AdamW([torch.ones(1)])"]) == 0
