import numpy as np
import pytest
import torch

from hand_pose_ros.networks.registry import SHIPPED_WEIGHTS, find_model
from hand_pose_ros.recordings import open_recording
from training.__main__ import main
from training.mono import presence
from training.pictures.picture import Picture
from training.pretrained.files import fetch_pretrained

SHIPPED = SHIPPED_WEIGHTS / "four_ch_net.safetensors"


@pytest.fixture
def demo_pictures(monkeypatch, request):
    fetch_pretrained()
    with open_recording(request.config.rootpath / "demo") as recording:
        frame, [hand] = next(iter(recording)), recording.truth()[0].hands
    pixels = frame.rig.eyes[0].project(np.array(hand.joints))
    pictures = [Picture.of(frame.left, np.zeros_like(frame.left[..., 0]), [pixels])]
    monkeypatch.setattr(presence, "real_pictures", lambda _: pictures)
    monkeypatch.setattr(presence, "rendered_pictures", lambda *_: pictures)
    threads = torch.get_num_threads()
    yield
    torch.set_num_threads(threads)


@pytest.mark.usefixtures("demo_pictures")
def test_a_network_that_sees_hands_everywhere_learns_to_tell():
    features, is_hand = presence.mine_crops(SHIPPED, 24)
    trunk = find_model("four_ch_net").load().trunk.requires_grad_(False)
    trunk.beliefs.bias[0] = 1000
    sides = trunk.beliefs.weight[1].clone()

    presence.refit_presence(trunk, features[::2], is_hand[::2])

    believed = trunk.beliefs(torch.from_numpy(features[1::2]))[:, 0].numpy() > 0
    assert 0.2 < is_hand.mean() < 0.8
    assert np.mean(believed == is_hand[1::2]) > 0.9
    assert torch.equal(trunk.beliefs.weight[1], sides)


def test_another_networks_weights_are_refused(tmp_path):
    other = SHIPPED_WEIGHTS / "loc_seg.safetensors"
    with pytest.raises(SystemExit, match="holds loc_seg"):
        main(["presence", str(other), "--out", str(tmp_path / "new")])
