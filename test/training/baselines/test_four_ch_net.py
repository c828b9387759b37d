import json
import pickle

import cv2
import numpy as np
import pytest
from bright_hands import open_hand
from scipy.io import savemat

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry.skeleton import FINGER_JOINTS
from hand_pose_ros.networks.registry import find_model
from training.__main__ import main
from training.baselines.four_ch_net.data import recorded_crops, recorded_pictures
from training.baselines.four_ch_net.examples import UNMOVED, example
from training.tasks import four_ch_net_paper, loc_seg_paper

K = np.array([[100.0, 0, 47.5], [0, 100, 47.5], [0, 0, 1]])
HAND = open_hand((0, 0, 0.4))
RNG = np.random.default_rng(0)


def save(path, image):
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(path, image)


@pytest.fixture
def rhd(tmp_path):
    """Five frames of a right hand with a bright spot on its index fingertip."""
    pixels = (HAND @ K.T)[:, :2] / HAND[:, 2:]
    mask = np.zeros((96, 96), np.uint8)
    cv2.fillConvexPoly(mask, cv2.convexHull(pixels.round().astype(np.int32)), 20)
    image = cv2.circle(2 * mask, pixels[8].round().astype(int), 2, 255, -1)
    order = [0, *FINGER_JOINTS[:, ::-1].flat] * 2
    labels = {"xyz": HAND[order], "uv_vis": np.c_[pixels[order], np.arange(42) >= 21], "K": K}
    for key in range(5):
        save(tmp_path / f"RHD/color/{key:05}.png", image)
        save(tmp_path / f"RHD/mask/{key:05}.png", mask)
    (tmp_path / "RHD/anno_training.pickle").write_bytes(pickle.dumps(dict(enumerate([labels] * 5))))
    return tmp_path / "RHD"


@pytest.fixture
def stb(tmp_path):
    points = HAND.copy()
    points[0] = (HAND[0] + HAND[9]) / 2
    labels = 1000 * points[[0, *FINGER_JOINTS[::-1].flat]].T[..., None]
    for sequence in ("B1Random", "B2Random", "B3Random"):
        for eye in ("left", "right"):
            image = np.zeros((480, 640), np.uint8)
            save(tmp_path / f"STB/images/{sequence}/BB_{eye}_0.png", image)
        (tmp_path / "STB/labels").mkdir(exist_ok=True)
        savemat(tmp_path / f"STB/labels/{sequence}_BB.mat", {"handPara": labels})
    return tmp_path / "STB"


@pytest.fixture
def onehand10k(tmp_path):
    folder = tmp_path / "Train"
    for number in range(5):
        mask = cv2.circle(np.zeros((40, 60), np.uint8), (30, 20), 10, 255, -1)
        save(folder / f"source/{number}.png", mask)
        save(folder / f"mask/{number}.png", mask)
    joints = ",".join(["20,10,40,30", *["-1"] * 38])
    (folder / "label_joint.txt").write_text(
        "".join(f"{n}.png,60,40,1,{joints}\n" for n in range(5))
    )
    return folder


def test_one_command_trains_every_method_equally_and_reports(rhd, onehand10k, tmp_path):
    out, recipe = tmp_path / "out", [f"data={rhd}", "steps=2", "batch_size=2", "narrow=true"]
    options = ["--set", *recipe, "--loc-seg", *recipe, f"photos={onehand10k}"]
    main(["ablate-4chnet", "--out", str(out), "--device", "cpu", *options])
    report = (out / "report.md").read_text()
    for name in ("Mean pose", "2d", "2d-3d", "mask-2d", "mask-2d-3d", "4CHNet", "0%", "50%"):
        assert f"\n| {name} |" in report
    runs = [json.loads(run.read_text()) for run in out.glob("*/summary.json")]
    assert [run["standing"]["step"] for run in runs] == [2] * 7
    assert (
        find_model("four_ch_net", out / "four_ch_net/last.safetensors").load().pose_sigma.max() < 1
    )
    assert find_model("loc_seg", out / "loc_seg_with_photos/last.safetensors").load().size[0] == 128


@pytest.mark.parametrize("is_right", [True, False])
def test_an_examples_labels_follow_its_image_and_a_left_hand_is_mirrored(rhd, is_right):
    crop = recorded_crops(rhd, None)[0].draw(RNG)
    right = example(crop, UNMOVED, size=64, cells=16)
    crop["is_right"] = is_right
    labels = example(crop, cv2.getRotationMatrix2D((5, 9), 10, 0.9), size=64, cells=16)
    spot = np.argwhere(labels["image"][..., 0] > 150).mean(axis=0)[::-1]
    np.testing.assert_allclose(spot, labels["places"][8] * 64 + 31.5, atol=1)
    assert (labels["places"][4, 0] * right["places"][4, 0] > 0) == is_right
    assert labels["bone_mm"] == pytest.approx(1000 * np.linalg.norm(HAND[6] - HAND[5]), rel=0.05)


def test_stb_gives_both_eyes_and_is_tested_on_its_b1_sequences(stb):
    train, test = recorded_crops(stb, None)
    assert (train.rows, test.rows) == ([1, 2], [0])
    left, _ = test.spread(10)
    assert not left["has_mask"]
    length = np.linalg.norm(left["points"][9] - left["points"][0]) * left["mm_per_pixel"]
    assert length == pytest.approx(1000 * np.linalg.norm(HAND[9] - HAND[0]), rel=0.03)


def test_data_without_the_needed_labels_is_refused(stb, onehand10k):
    with pytest.raises(InputError, match="frames with a mask"):
        recorded_pictures(stb, None)[0].draw(RNG)
    with pytest.raises(InputError, match="21 joints in 3D"):
        next(recorded_crops(onehand10k, None)[1].spread(5))


def test_the_schedules_are_the_papers(rhd):
    def rates(module, steps):
        task = module.TASK(module.PaperRecipe(data=rhd))
        return [task.recipe.learning_rate * task.schedule(s / task.recipe.steps) for s in steps]

    steps = [0, 49_999, 50_001, 299_999]
    assert rates(four_ch_net_paper, steps) == pytest.approx([5e-5, 5e-5, 1.5e-5, 5e-5 * 0.3**5])
    assert rates(loc_seg_paper, [19_999, 20_001, 30_001]) == pytest.approx([1e-5, 1e-6, 1e-7])
