import numpy as np
import pytest
import torch
from bright_hands import open_hand, pictures_of, stereo_rig

from hand_pose_ros.networks.bi_pose_ren.paper import PaperBiPoseRen
from hand_pose_ros.networks.bi_pose_ren.paper_crops import JOINTS, network_input, segment
from hand_pose_ros.networks.checkpoints import Identity, save_weights
from hand_pose_ros.networks.registry import find_model
from hand_pose_ros.recordings import open_recording
from hand_pose_ros.tracking import HandTracker, TrackerSettings
from hand_pose_ros.tracking.loading import load_refiner
from hand_pose_ros.tracking.paper import PaperRefiner

RIG, HAND = stereo_rig(), open_hand()
IMAGES = pictures_of(RIG, HAND)


def answering(labels):
    return PaperRefiner(lambda _: (labels[None], np.full((1, 6, 3), 0.01)))


@pytest.mark.parametrize("channels", [1, 3])
def test_only_the_wrist_and_tips_are_sighted(channels):
    window, _ = segment(RIG, IMAGES)
    images = [np.dstack([image] * channels) for image in IMAGES]
    sighting = answering(window.encode(HAND[JOINTS]))(RIG, images, HAND + 0.004)
    np.testing.assert_allclose(sighting.points(0)[JOINTS], HAND[JOINTS], atol=1e-6)
    assert np.isfinite(sighting.points(0)).all()
    for sigma in (sighting.ray_sigma, sighting.range_sigma):
        assert np.flatnonzero(np.isfinite(sigma)).tolist() == JOINTS.tolist()


def test_nothing_is_sighted_without_a_bright_hand_at_the_guide():
    refine = answering(np.zeros((6, 3)))
    assert refine(RIG, IMAGES, HAND) is not None
    assert refine(RIG, IMAGES, open_hand((0.2, 0.08, 0.35))) is None
    assert refine(RIG, IMAGES, 2 * HAND) is None
    assert refine(RIG, pictures_of(RIG, HAND, ground=120), HAND) is None


def test_a_pose_behind_the_camera_is_not_sighted():
    assert answering(np.tile([0.0, -0.3, 0.0], (6, 1)))(RIG, IMAGES, HAND) is None


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    torch.manual_seed(0)
    module, path = PaperBiPoseRen("paper_narrow"), tmp_path_factory.mktemp("paper") / "weights"
    module.init_net.labels.bias.detach().uniform_(-0.3, 0.3)
    save_weights(module, path, Identity("bi_pose_ren", "paper_narrow"))
    return TrackerSettings(weights=str(path), device="cpu", threads=1)


def test_a_paper_checkpoint_gives_in_the_tracker_what_it_gives_in_torch(settings):
    window, pictures = segment(RIG, IMAGES)
    module = find_model("bi_pose_ren", settings.weights).load()
    labels, _ = module(torch.tensor(network_input(pictures)[None]))
    points = load_refiner(settings)(RIG, IMAGES, HAND).points(0)
    np.testing.assert_allclose(points[JOINTS], window.decode(labels[0].detach().numpy()), atol=1e-4)


def test_the_tracker_marks_the_joints_that_a_paper_checkpoint_lacks(settings, shared):
    with open_recording(shared / "recordings/rendered-infrared") as recording:
        frame = next(iter(recording))
    (hand,) = HandTracker(frame.rig, settings).update(frame.images, 0.0)
    assert np.flatnonzero(np.isfinite(hand.sigma)).tolist() == JOINTS.tolist()
    assert np.isfinite(hand.joints).all()
