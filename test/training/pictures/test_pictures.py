import cv2
import numpy as np
import pytest
import torch

from hand_pose_ros.errors import InputError
from hand_pose_ros.networks.loc_seg.palms import ANCHORS, likely_palms
from training.learner import Learner
from training.mono.examples import stacked
from training.pictures.palms import example, random_view, tally
from training.pictures.photos import real_pictures, rough_mask
from training.pictures.picture import HAND, UNKNOWN, Picture, read_pictures, write_pictures
from training.pictures.renders import rendered_pictures
from training.pretrained.files import fetch_pretrained
from training.processes import Process
from training.tasks import loc_seg_fast

JOINTS = np.array([(0, 60), *((x, 40 - y) for x in range(-30, 31, 15) for y in (30, 50, 65, 80))])
JOINTS = JOINTS + np.array([350.0, 220.0])


@pytest.fixture(scope="module")
def picture():
    mask = rough_mask(np.zeros((480, 640)), [JOINTS], [JOINTS])
    return Picture.of(np.where(mask == HAND, 255, 0).astype(np.uint8), mask, [JOINTS])


def test_a_doubtful_hand_is_neither_hand_nor_background():
    mask = rough_mask(np.zeros((480, 640)), [JOINTS], [JOINTS - (250, 0)])
    assert (mask[240, 350], mask[240, 100], mask[10, 10]) == (HAND, UNKNOWN, 0)


def test_pictures_with_and_without_hands_are_read_as_written(picture, tmp_path):
    empty = Picture.of(*[np.zeros((10, 20), np.uint8)] * 2, [])
    write_pictures(tmp_path / "pictures.npz", [empty, picture])
    first, second = read_pictures(tmp_path / "pictures.npz")
    assert (first.hands.shape, first.mask().shape) == ((0, 21, 2), (160, 320))
    assert (second.jpeg, second.mask_png) == (picture.jpeg, picture.mask_png)
    np.testing.assert_allclose(second.hands, picture.hands)


@pytest.mark.parametrize("seed", range(4))
def test_image_mask_and_palm_move_together(picture, seed):
    labels = example(picture, random_view(picture, np.random.default_rng(seed), zooms=(0.8, 1.2)))
    column, row = labels["palms"][0, 0].round().astype(int)
    assert labels["wanted"].tolist() == [True, False, False]
    assert labels["image"][row, column].min() > 200
    small = cv2.resize(labels["image"][..., 0], labels["mask"].shape[::-1], interpolation=3)
    assert np.abs(small / 255 - labels["mask"]).mean() < 0.005


def test_descending_the_palm_losses_finds_the_palm_and_nothing_else(picture):
    labels = example(picture, random_view(picture, np.random.default_rng(0), zooms=(1, 1)))
    batch = {name: torch.from_numpy(rows) for name, rows in stacked([labels]).items()}
    offsets = torch.full((1, len(ANCHORS), 18), 5.0, requires_grad=True)
    logits = torch.zeros(1, len(ANCHORS), requires_grad=True)
    optimizer = torch.optim.Adam([offsets, logits], lr=0.5)
    for _ in range(80):
        optimizer.zero_grad()
        terms = loc_seg_fast.palm_losses(offsets, logits, batch, empty=torch.zeros_like(logits))
        sum(terms.values()).backward()
        optimizer.step()
    palms = likely_palms(offsets[0].detach().numpy(), logits[0].detach().numpy())
    assert tally(palms, labels) == (1, 0)


def test_the_fast_task_learns(picture, monkeypatch):
    fetch_pretrained()
    monkeypatch.setattr(loc_seg_fast, "real_pictures", lambda _: [picture])
    monkeypatch.setattr(loc_seg_fast, "rendered_pictures", lambda *_: [picture])
    task = loc_seg_fast.TASK(loc_seg_fast.FastRecipe(batch_size=4, validation_pictures=1))
    learner = Learner(task, Process(device=torch.device("cpu")))
    batch = {k: torch.from_numpy(v) for k, v in task.make_batch(np.random.default_rng(0)).items()}
    losses = [learner.learn(batch, step=step, progress=0.002) for step in range(4)]
    assert sum(losses[-1].values()) < sum(losses[0].values())
    assert np.isfinite(learner.validate()[task.criterion])


def test_a_rendered_pictures_joints_lie_on_its_mask():
    pictures = [picture for picture in rendered_pictures("validation", 4) if len(picture.hands)]
    assert pictures
    for picture in pictures:
        column, row = picture.hands[0, 9].round().astype(int)
        assert picture.mask()[row, column] == HAND


def test_missing_photos_name_the_command(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.raises(InputError, match="python -m training photos"):
        real_pictures("training")
