"""An operator, a camera, a deadman and an ideal arm around the teleop library, in made-up time."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.transform import Rotation

from hand_pose_ros.geometry import DepthSource, Hand, Side
from hand_pose_ros.geometry.kinematics import pose_hand
from hand_pose_ros.teleop import Instant, Pose, State, Teleop, TeleopSettings

TICK = 0.01
WRIST_START = np.array([0.0, 0.05, 0.5])
TOOL_START = Pose(np.array([0.4, 0.0, 0.4]), np.diag([1.0, -1.0, -1.0]))
FLAT = np.zeros(20)
FIST = np.array([0, 0.3, 0.4, 0.4, *[0, 1.2, 1.4, 0.8] * 4])
ALLEGRO = {
    "finger_model": "package://example-robot-data/robots/allegro_hand_description/urdf/"
    "allegro_right_hand.urdf",
    "fingertips": ("link_15.0_tip", "link_3.0_tip", "link_7.0_tip", "link_11.0_tip"),
}
ALLEGRO_JOINTS = [f"joint_{number}.0" for number in range(16)]


def make_hand(position=WRIST_START, *, turn=(0, 0, 0), angles=FLAT, pinch=None, **changes):
    side = changes.pop("side", Side.RIGHT)
    rotation = Rotation.from_rotvec(turn).as_matrix()
    joints, orientations = pose_hand(
        side, angles, position=np.array(position, float), rotation=rotation
    )
    if pinch is not None:
        joints[4] = joints[8] + rotation @ (pinch, 0, 0)
    hand = Hand(
        id=1,
        side=side,
        score=0.95,
        depth_source=DepthSource.STEREO,
        joints=joints,
        orientations=orientations,
        sigma=np.full(21, 0.01),
        pixels=np.zeros((21, 2)),
        angles=angles,
    )
    return replace(hand, **changes)


@cache
def pinching_angles():
    """The thumb's tip against the index finger's."""

    def angles(thumb):
        return np.array([*thumb, 0, 0.7, 0.8, 0.4, *np.zeros(12)])

    def cost(thumb):
        joints, _ = pose_hand(Side.RIGHT, angles(thumb))
        return (100 * np.linalg.norm(joints[4] - joints[8]) - 1.5) ** 2 + 0.01 * thumb @ thumb

    return angles(minimize(cost, np.full(4, 0.2)).x)


class Bench:
    """Each tick is one step; a frame comes every third. Tests set the attributes."""

    def __init__(self, **settings):
        self.teleop = Teleop(TeleopSettings(**settings))
        self.ticks, self.steady, self.clock_offset = 0, 0.0, 1.8e9
        self.deadman = False
        """None is silence, as it is for `hands`."""
        self.hands, self.frame_id, self.hand_delay = [make_hand()], "camera", 0.02
        self.frozen_stamp, self.camera = None, {}
        self.tool, self.tool_delay, self.tool_reported, self.blocked = TOOL_START, 0.0, True, False
        self.joints = {}
        self.commands = []

    @property
    def now(self):
        return Instant(self.steady + self.clock_offset, self.steady)

    @property
    def last(self):
        return self.commands[-1]

    @property
    def travel(self):
        return self.tool.position - TOOL_START.position

    def send_hands(self, hands):
        stamp = self.frozen_stamp or self.now.time - self.hand_delay
        self.teleop.on_hands(hands, self.now, stamp=stamp, frame_id=self.frame_id, **self.camera)
        return stamp

    def tick(self):
        self.ticks += 1
        self.steady += TICK
        teleop, now = self.teleop, self.now
        if self.deadman is not None:
            teleop.on_deadman(self.deadman, now)
        if self.tool_reported:
            teleop.on_tool(self.tool, now, stamp=now.time - self.tool_delay)
        if self.hands is not None and self.ticks % 3 == 0:
            self.send_hands(self.hands)
        teleop.on_joints(self.joints, now)
        command = teleop.step(now)
        self.commands.append(command)
        if not self.blocked:
            if teleop.settings.command == "twist":
                self.tool = self.tool.moved(command.linear * TICK, command.angular * TICK)
            elif command.pose:
                self.tool = command.pose
        return command

    def run(self, seconds):
        return [self.tick() for _ in range(round(seconds / TICK))]

    def press(self):
        self.deadman = False
        self.run(0.15)
        self.deadman = True
        self.tick()
        return self

    def engage(self):
        assert self.press().last.state == State.ENGAGED, self.last.reason
        return self

    def move(self, shift=(0, 0, 0), *, turn=(0, 0, 0), seconds=0.3, **changes):
        """Move the first hand evenly, and turn it from straight."""
        start, steps = self.hands[0].joints[0], round(seconds / TICK)
        for share in np.arange(1, steps + 1) / steps:
            position = start + share * np.array(shift)
            self.hands[0] = make_hand(position, turn=share * np.array(turn), **changes)
            self.tick()
        return self

    def get_moving(self):
        self.engage().move((0.2, 0, 0))
        assert np.linalg.norm(self.last.linear) > 0.1
        return self


def is_still(command):
    moves_fingers = command.gripper is not None or command.fingers is not None
    return not (command.linear.any() or command.angular.any() or moves_fingers)
