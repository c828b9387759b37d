import numpy as np
import pytest
import torch
from bright_hands import open_hand
from scipy.spatial.transform import Rotation

from hand_pose_ros.networks.four_ch_net.lifting import rotation_matrices
from hand_pose_ros.networks.four_ch_net.paper import PaperFourChNet
from hand_pose_ros.networks.four_ch_net.paper_poses import canonical, normalised, peaks
from training.tasks.four_ch_net_paper import true_heatmaps


def test_the_stages_have_the_papers_channels():
    with torch.device("meta"):
        model = PaperFourChNet()

    def inputs(stage):
        return [substage[0][0].in_channels for substage in stage]

    assert inputs(model.hand_stage) == [130, 151, 151, 151, 151]
    assert inputs(model.part_stages["fingers"]) == [151, 166, 166]
    assert inputs(model.part_stages["palm"]) == [151, 157, 157]


@pytest.mark.parametrize("cascaded", [True, False])
def test_the_3d_loss_reaches_the_image_features_only_in_a_cascade(cascaded):
    model = PaperFourChNet("paper_narrow", cascaded=cascaded)
    model(*model.example_inputs(1))[1].sum().backward()
    assert (model.mask_stage.features[0][0].weight.grad is not None) == cascaded


def test_the_canonical_pose_ignores_place_size_and_rotation():
    hand, turn = open_hand(), Rotation.random(rng=0).as_matrix()
    relative, bone = normalised(3 * hand @ turn.T + 1)
    points, rotation = canonical(relative)
    assert bone == pytest.approx(3 * np.linalg.norm(hand[6] - hand[5]))
    assert np.linalg.det(rotation) == pytest.approx(1)
    np.testing.assert_allclose(points @ rotation.T, relative, atol=1e-9)
    np.testing.assert_allclose(points, canonical(normalised(hand)[0])[0], atol=1e-9)


def test_rotation_vectors_agree_with_scipy():
    vectors = np.array([[0, 0, 0], [0.3, -2, 1]], "f")
    expected = Rotation.from_rotvec(vectors).as_matrix()
    np.testing.assert_allclose(rotation_matrices(torch.tensor(vectors)), expected, atol=1e-5)


def test_a_peak_is_found_within_a_fifth_of_a_cell_beside_a_lesser_one():
    places = torch.tensor(np.random.default_rng(0).uniform(-0.35, 0, (2, 21, 2)))
    heatmaps = true_heatmaps(places, 16) + 0.75 * true_heatmaps(places + 0.4, 16)
    np.testing.assert_allclose(peaks(heatmaps.numpy()), places, atol=0.2 / 16)
