"""The pretrained landmark network as the start of 4CHNet's trunk, and as its teacher."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from hand_pose_ros.geometry.skeleton import JOINT_COUNT
from hand_pose_ros.networks.four_ch_net import SIZE
from hand_pose_ros.networks.four_ch_net.fast import UNIT, Trunk
from hand_pose_ros.networks.layers import rgb_planes
from training.imitation import departure, teacher_on
from training.mono.stages import Outputs
from training.pretrained.convention import DEPTH_SCALE, JOINTS_FROM_LANDMARKS
from training.pretrained.landmark_estimator import LandmarkEstimator

_TEACHER, _TEACHER_SIZE = "hand_landmark_full", LandmarkEstimator.SIZE


@torch.no_grad()
def start_from_teacher(trunk: Trunk) -> None:
    teacher: Any = teacher_on(_TEACHER, torch.device("cpu"))
    trunk.stages.load_state_dict(teacher.stages.state_dict())
    trunk.neck.load_state_dict(teacher.neck.state_dict())
    trunk.beliefs.weight[:] = torch.cat([teacher.presence.weight, teacher.handedness.weight])
    trunk.beliefs.bias[:] = torch.cat([teacher.presence.bias, teacher.handedness.bias])

    blend = torch.tensor(JOINTS_FROM_LANDMARKS, dtype=torch.float32)
    blends = torch.stack([blend, blend, (blend - blend.mean(dim=0)) / DEPTH_SCALE])
    layer = torch.cat([teacher.image_joints.weight, teacher.image_joints.bias[:, None]], dim=1)
    layer = torch.einsum("ajk,kac->jac", blends, layer.view(JOINT_COUNT, 3, -1)) / _TEACHER_SIZE
    layer[:, :2, -1] -= 0.5
    layer = layer.flatten(0, 1) * SIZE / UNIT
    trunk.pose.weight[:], trunk.pose.bias[:] = layer[:, :-1], layer[:, -1]


def imitation_losses(outputs: Outputs, crops: Tensor) -> dict[str, Tensor]:
    """The teacher sees `crops`, which the student may have seen degraded."""
    teacher: Any = teacher_on(_TEACHER, crops.device)
    planes = F.interpolate(rgb_planes(crops), size=_TEACHER_SIZE, mode="bilinear")
    coarse = teacher.stages[:-1](planes)
    pooled = teacher.neck(teacher.stages[-1](coarse)).mean(dim=(2, 3))
    presence = teacher.presence(pooled).float().sigmoid()
    beliefs = torch.cat([presence, teacher.handedness(pooled).float().sigmoid()], dim=1)
    weights = torch.cat([torch.ones_like(presence), presence], dim=1)
    return {
        "taught_features": 2 * departure(outputs.pooled, pooled)
        + departure(outputs.coarse, coarse),
        "taught_beliefs": 2
        * F.binary_cross_entropy_with_logits(outputs.beliefs.float(), beliefs, weights),
    }
