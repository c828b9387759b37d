"""The hierarchy that both papers build on: joints, then fingers and palm, then the hand."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class FingerFusion(nn.Module):
    """Fuses each finger with the wrist, then the fingers, and hands both back to each joint.

    From (n, 21, features) to (n, 21, 7), which starts at zero.
    """

    def __init__(self, features: int, *, width: int) -> None:
        super().__init__()
        self.joint = nn.Linear(features, width // 2)
        self.finger = nn.Linear(5 * width // 2, width)
        self.hand = nn.Linear(5 * width, width)
        self.hand_to_fingers = nn.Linear(width, 5 * width)
        self.finger_to_joints = nn.Linear(width, 4 * width // 2)
        self.hand_to_wrist = nn.Linear(width, width // 2)
        self.hidden = nn.Linear(width, width)
        self.output = nn.Linear(width, 7)
        nn.init.zeros_(self.output.weight)
        nn.init.zeros_(self.output.bias)

    def forward(self, features: Tensor) -> Tensor:
        joints = F.silu(self.joint(features))
        wrists, chains = joints[:, :1].expand(-1, 5, -1), joints[:, 1:].reshape(len(joints), 5, -1)
        fingers = F.silu(self.finger(torch.cat([wrists, chains], dim=-1)))
        hand = F.silu(self.hand(fingers.flatten(1)))
        fingers = fingers + F.silu(self.hand_to_fingers(hand)).view_as(fingers)
        context = torch.cat(
            [self.hand_to_wrist(hand), self.finger_to_joints(fingers).flatten(1)], 1
        )
        return self.output(F.silu(self.hidden(torch.cat([joints, context.view_as(joints)], -1))))
