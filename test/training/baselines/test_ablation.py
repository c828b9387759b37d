import json

import cv2
import numpy as np
import pytest
import torch
from bright_hands import open_hand, pictures_of, stereo_rig
from safetensors.numpy import load_file

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry.calibration import write_calibration
from hand_pose_ros.networks.bi_pose_ren.paper_crops import JOINTS, segment
from hand_pose_ros.networks.registry import find_model
from training.__main__ import main
from training.baselines.bi_pose_ren.pairs import errors_mm, pair_of, recorded_pairs
from training.baselines.bi_pose_ren.studio import studio_sample
from training.learner import Learner
from training.processes import Process
from training.tasks.bi_pose_ren_paper import PaperBiPoseRenTask, PaperRecipe

RIG = stereo_rig()
HANDS = [open_hand(roll=roll) for roll in np.linspace(-0.6, 0.6, 5)]


def write_recording(folder, *, ground=10):
    for eye, name in enumerate(("left", "right")):
        (folder / name).mkdir(parents=True)
        for index, joints in enumerate(HANDS):
            image = pictures_of(RIG, joints, ground=ground)[eye]
            cv2.imwrite(str(folder / name / f"{index}.png"), image)
    write_calibration(RIG, folder)
    truth = [{"frame": i, "hands": [{"joints": j.tolist()}]} for i, j in enumerate(HANDS)]
    (folder / "truth.jsonl").write_text("\n".join(map(json.dumps, truth)))
    return folder


@pytest.fixture
def recording(tmp_path):
    return write_recording(tmp_path / "recording")


def test_one_command_trains_every_method_equally_and_reports(recording, tmp_path):
    out = tmp_path / "out"
    recipe = [f"data={recording}", "steps=2", "batch_size=2", "narrow=true", "optimizer=adamw"]
    main(["ablate", "--out", str(out), "--device", "cpu", "--set", *recipe])
    report = (out / "report.md").read_text()
    for text in ("| Mean pose", "| DenseNet-REN |", "2 steps of 2 samples", "TSBNet", "last fifth"):
        assert text in report
    assert cv2.imread(str(out / "iterations.png")) is not None
    runs = sorted(out.glob("*/summary.json"))
    assert [json.loads(run.read_text())["standing"]["step"] for run in runs] == [2, 1, 1, 2, 2]

    model = find_model("bi_pose_ren", out / "bi_pose_ren_2/last.safetensors").load()
    assert 0 < model.label_sigma.max() < 1
    for name, weights in load_file(out / "densenet_cnn/last.safetensors").items():
        np.testing.assert_array_equal(model.init_net.state_dict()[name], weights)


def test_the_default_recipe_is_the_papers_and_lowers_the_loss(recording):
    recipe = PaperRecipe(method="basic_cnn", data=recording, narrow=True, dropout=0, batch_size=2)
    task = PaperBiPoseRenTask(recipe)
    rates = [recipe.learning_rate * task.schedule(k / 240) for k in (0, 99, 101, 161, 201)]
    assert rates == pytest.approx([1e-3, 1e-3, 1e-4, 1e-5, 1e-6])
    learner = Learner(task, Process(device=torch.device("cpu")))
    batch = {name: torch.tensor(a) for name, a in task.make_batch(np.random.default_rng(0)).items()}
    losses = [learner.learn(batch, step=step, progress=0)["labels"] for step in range(8)]
    assert losses[-1] < losses[0]


def test_errors_are_millimetres_in_space(recording):
    pairs = recorded_pairs(recording, None).test
    window, _ = segment(RIG, pictures_of(RIG, HANDS[-1]))
    moved = window.encode(HANDS[-1][JOINTS] + (0.003, 0.0, 0.004))
    np.testing.assert_allclose(errors_mm(pairs, moved[None]), 5.0, atol=1e-3)


def test_thuhand17_gives_the_pairs_that_a_recording_of_it_would(recording, tmp_path):
    root, lines = tmp_path / "thu", []
    (root / "S00").mkdir(parents=True)
    write_calibration(RIG, root)
    for index, joints in enumerate(HANDS):
        for name, image in zip(("left", "right"), pictures_of(RIG, joints), strict=True):
            cv2.imwrite(str(root / f"S00/frame{index}_{name}.png"), image)
        left, right = (eye.project(joints[JOINTS]) for eye in RIG.eyes)
        lines.append(np.column_stack([left[:, 0], right]).ravel())
    np.savetxt(root / "train_label.txt", lines)
    (root / "train_image.txt").write_text("".join(f"S00/frame{i}\n" for i in range(len(HANDS))))
    pairs = recorded_pairs(root / "train_image.txt", recording)
    np.testing.assert_allclose(pairs.train["labels"], pairs.test["labels"], atol=1e-5)


def test_the_thresholds_find_our_renders_hands():
    for index in range(3):
        sample = studio_sample(index, "test")
        window, pictures = segment(sample.rig, sample.images)
        assert pair_of(sample) is not None
        truth, found = window.crops.left.sample(sample.masks[0]) > 0, pictures[0] > 0
        assert (truth & found).sum() / (truth | found).sum() > 0.7


def test_a_bright_room_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"none of the 5 labelled frames .* dark ground"):
        recorded_pairs(write_recording(tmp_path, ground=120), None)


def test_bi_pose_ren_needs_its_init_net():
    with pytest.raises(InputError, match="method=densenet_cnn"):
        PaperBiPoseRenTask(PaperRecipe())


def test_an_unequal_budget_is_refused(tmp_path):
    with pytest.raises(SystemExit, match="do not set minutes"):
        main(["ablate", "--out", str(tmp_path), "--set", "minutes=1"])
