from pathlib import Path

import numpy as np
import pytest
import torch

from hand_pose_ros.geometry import Rig, Side
from hand_pose_ros.geometry.arrays import norm, unit
from hand_pose_ros.geometry.skeleton import bone_lengths
from hand_pose_ros.networks.checkpoints import Identity, save_weights
from hand_pose_ros.networks.four_ch_net.framing import frame_hand
from hand_pose_ros.networks.four_ch_net.paper import PaperFourChNet
from hand_pose_ros.recordings import open_recording
from hand_pose_ros.tracking import TrackerSettings
from hand_pose_ros.tracking.loading import load_estimator
from hand_pose_ros.tracking.paper_estimate import PaperEstimator
from training.baselines.four_ch_net.examples import UNMOVED, example
from training.mono.crops import upright_crop
from training.samples import LabelledHand, Sample
from training.tasks.four_ch_net_paper import true_heatmaps


@pytest.fixture(scope="module")
def shipped():
    return load_estimator(TrackerSettings(threads=1))


@pytest.fixture(scope="module")
def demo():
    with open_recording(Path(__file__).parents[2] / "demo") as recording:
        image = next(iter(recording)).images[0]
        return recording.rig.eyes[0], image, np.array(recording.truth()[0].hands[0].joints)


@pytest.mark.parametrize("side", [Side.RIGHT, Side.LEFT])
def test_the_tracker_shows_and_reads_the_network_as_training_does(shipped, demo, side):
    eye, image, joints = demo
    if side is Side.LEFT:
        image, joints = image[:, ::-1].copy(), joints * (-1, 1, 1)
    hand = LabelledHand(pixels=eye.project(joints), joints=joints, side=side)
    stored = upright_crop(Sample(images=(image,), rig=Rig((eye,)), hands=(hand,)))
    labels = example(stored, UNMOVED, size=64, cells=32)

    def perfect(pictures):
        assert np.abs(pictures[0].astype(int) - labels["image"]).mean() < 2
        heatmaps = true_heatmaps(torch.from_numpy(labels["places"][None]), 32).numpy()
        return heatmaps, labels["relative"][None], np.ones((1, 21, 2))

    estimate = PaperEstimator(perfect, 64, other=shipped)
    [view] = estimate([frame_hand(eye, unit(joints))], {eye: image})
    assert norm(view.sighting.points(bone_lengths(joints).sum()) - joints).max() < 0.005


def test_a_paper_checkpoint_gives_the_joints_and_the_shipped_one_the_rest(shipped, demo, tmp_path):
    module = PaperFourChNet("paper_narrow")
    module.pose_sigma.fill_(0.25)
    save_weights(module, tmp_path / "paper.safetensors", Identity("four_ch_net", "paper_narrow"))
    eye, image, joints = demo
    crop = frame_hand(eye, unit(joints))
    [view] = load_estimator(TrackerSettings(weights=str(tmp_path), threads=1))([crop], {eye: image})
    [usual] = shipped([crop], {eye: image})
    assert (view.presence, view.rightness) == (usual.presence, usual.rightness)
    assert view.distance_to(usual.sighting.rays) > 0.1
    np.testing.assert_allclose(view.sighting.ray_sigma, 0.25 * crop.size * crop.pixel_angle)
