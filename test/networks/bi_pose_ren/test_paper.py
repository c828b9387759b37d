import torch
from torch import nn

from hand_pose_ros.networks.bi_pose_ren.paper import DenseStreams, PoseGuidedNet, guided_regions


def test_both_eyes_share_ten_convolutions():
    streams = DenseStreams()
    assert sum(isinstance(layer, nn.Conv2d) for layer in streams.modules()) == 10
    inputs = 255 * torch.rand(1, 2, 2, 96, 96)
    maps = streams(inputs)
    assert maps.shape == (1, 2, 12, 12, streams.channels)
    torch.testing.assert_close(streams(inputs.flip(1)), maps.flip(1))


def test_regions_lie_around_each_eyes_joint_and_within_the_map():
    maps = torch.rand(1, 2, 12, 12, 3)
    guide = torch.zeros(1, 6, 3)
    guide[0, 1] = torch.tensor([0.5, 2.0, -1.5]) / 12
    guide[0, 2] = torch.tensor([3.0, 0.0, -3.0])
    regions = guided_regions(maps, guide)[0].unflatten(2, (7, 7))
    torch.testing.assert_close(regions[1, 0], maps[0, 0, 1:8, 4:11])
    torch.testing.assert_close(regions[1, 1], maps[0, 1, 1:8, 2:9])
    torch.testing.assert_close(regions[2], maps[0, :, :7, 5:])


def test_each_finger_sees_the_wrist_and_its_own_tip():
    network, inputs, seen = PoseGuidedNet(16).eval(), 255 * torch.rand(1, 2, 2, 96, 96), []
    for finger in network.fingers:
        finger.register_forward_hook(lambda _, given, __: seen.append(given[0]))
    for moved in ([], [0], [2]):
        guide = torch.zeros(1, 6, 3)
        guide[0, moved, 0] = -0.2
        network(inputs, guide)
    still, wrist_moved, index_moved = torch.cat(seen).split(5)
    assert (wrist_moved != still).any(dim=1).all()
    assert (index_moved != still).any(dim=1).tolist() == [False, True, False, False, False]


def test_each_iteration_is_guided_by_the_one_before():
    network, inputs = PoseGuidedNet(16).eval(), 255 * torch.rand(1, 2, 2, 96, 96)
    first, second = network(inputs, torch.full((1, 6, 3), 0.4), iterations=2)
    assert not torch.equal(first, second)
    torch.testing.assert_close(network(inputs, first)[0], second)
