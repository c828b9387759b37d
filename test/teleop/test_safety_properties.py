"""Random hands, losses, presses and clock faults, against a referee that knows only the rules."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from teleop_support import ALLEGRO, ALLEGRO_JOINTS, FIST, TICK, Bench, is_still, make_hand

from hand_pose_ros.geometry import DepthSource, Side
from hand_pose_ros.geometry.arrays import norm
from hand_pose_ros.teleop import State

LOW, HIGH = (0.3, -0.1, 0.3), (0.5, 0.1, 0.5)
EPSILON = 1e-9


class Referee(Bench):
    """Notes what teleop is told, and judges every command by it."""

    def __init__(self, **settings):
        super().__init__(workspace_min=LOW, workspace_max=HIGH, **settings)
        self.heartbeat, self.heartbeat_at, self.unused_press = None, None, False
        self.frame, self.frame_stamp, self.frame_at, self.tool_seen = [], None, None, None
        self.driver, self.clock_seen = None, None
        self.stall = self.opening = 0.0
        self.faulted = False
        """Whether anything since engaging has called for a stop."""

    def send_hands(self, hands):
        stamp = super().send_hands(hands)
        if stamp != self.frame_stamp:
            if self.driver:
                self.faulted |= stamp < self.frame_stamp or not self.still_drives(hands)
            self.frame, self.frame_stamp, self.frame_at = hands, stamp, self.steady

    def still_drives(self, hands):
        before = self.driver
        now = next((hand for hand in hands if hand.id == before.id), None)
        if not (now and is_sound(now) and now.depth_source == before.depth_source):
            return False
        self.driver = now
        return norm(now.joints[0] - before.joints[0]) < 0.2

    def tick(self):
        previous, tool = (self.last if self.commands else None), self.tool
        command = super().tick()
        if self.deadman is not None:
            self.unused_press |= self.deadman and self.heartbeat is False
            self.heartbeat, self.heartbeat_at = self.deadman, self.steady
        if self.tool_reported:
            self.tool_seen = self.now.time - self.tool_delay, self.steady
        if self.driver:
            self.faulted |= not 0 <= self.now.time - self.clock_seen < 0.2
        self.clock_seen = self.now.time

        assert (np.array(LOW) - 0.002 <= self.tool.position).all()
        assert (self.tool.position <= np.array(HIGH) + 0.002).all()
        if command.state == State.ENGAGED:
            self.judge_permission(command, tool)
            self.judge_motion(command, previous)
        else:
            self.driver = None
            assert is_still(command)
            assert command.reason
            assert not command.pose or command.pose.is_near(tool, distance=0.06, angle=0.25)
        return command

    def judge_permission(self, command, tool):
        if not self.driver:
            assert self.unused_press
            (self.driver,) = [hand for hand in self.frame if hand.side == Side.RIGHT]
            self.unused_press = self.faulted = False
            assert is_sound(self.driver)
            assert norm(command.linear) + norm(command.angular) < EPSILON
        assert not self.faulted
        assert self.heartbeat
        assert self.steady - self.heartbeat_at < 0.3 - TICK
        assert self.steady - self.frame_at < 0.1 - TICK
        assert -0.06 < self.now.time - self.frame_stamp < 0.125
        assert abs(self.now.time - self.tool_seen[0]) < 0.16
        assert self.steady - self.tool_seen[1] < 0.16

    def judge_motion(self, command, previous):
        assert command.pose.is_finite()
        assert norm(command.linear) <= 0.25 + EPSILON
        assert norm(command.angular) <= 0.8 + EPSILON
        elapsed = self.stall + TICK
        assert norm(command.linear - previous.linear) <= 1.0 * elapsed + EPSILON
        assert norm(command.angular - previous.angular) <= 4.0 * elapsed + EPSILON
        if command.gripper is not None:
            assert 0 <= command.gripper[0] <= 1
            assert abs(command.gripper[0] - self.opening) <= 2.0 * elapsed + EPSILON
            self.opening = command.gripper[0]
        if command.fingers:
            change = np.subtract(list(command.fingers.values()), list(self.joints.values()))
            assert np.abs(change).max() <= 3.0 * elapsed
            self.joints = command.fingers


def is_sound(hand):
    return (
        hand.side == Side.RIGHT
        and np.isfinite(hand.joints).all()
        and np.isfinite(hand.orientations).all()
        and hand.score >= 0.7
        and hand.sigma[0] <= 0.08
        and hand.depth_source != DepthSource.ASSUMED_LENS
    )


def spoiled_hands(chance, hand):
    wild = chance.choice([np.nan, np.inf, -np.inf, 1e200])
    stranger = make_hand(hand.joints[0] + 0.01, id=hand.id + 100)
    return chance.choice(
        [
            None,
            [],
            [stranger],
            [stranger, hand],
            [replace(hand, side=Side.LEFT)],
            [replace(hand, score=chance.random())],
            [replace(hand, sigma=np.full(21, abs(wild)))],
            [
                replace(
                    hand, joints=np.where(np.eye(21, 3, -chance.randrange(21)), wild, hand.joints)
                )
            ],
            [replace(hand, orientations=np.full((21, 4), wild))],
            [replace(hand, joints=hand.joints + chance.choice([0.02, 0.2]))],
            [replace(hand, depth_source=chance.choice(list(DepthSource)))],
        ]
    )


def play(referee, chance, *, episodes):
    position, turn = np.array([0.0, 0.0, 0.5]), Rotation.identity()
    for _ in range(episodes):
        faults = set(chance.choices(range(10), k=chance.choice([0, 0, 0, 1, 1, 2])))
        if chance.random() < 0.6 and not referee.teleop.engaged:
            referee.deadman, referee.stall = False, 0.0
            referee.tick()
        referee.deadman = False if 0 in faults else None if 1 in faults else True
        referee.hand_delay = chance.uniform(-0.3, 0.3) if 2 in faults else 0.02
        referee.frozen_stamp = referee.frame_stamp if 3 in faults else None
        referee.tool_reported = 4 not in faults
        referee.tool_delay = chance.uniform(-0.3, 0.3) if 5 in faults else 0.0
        referee.clock_offset += chance.choice([-100, -0.05, 0.5, 100]) if 6 in faults else 0.0
        referee.stall = chance.uniform(0, 0.4) if 7 in faults else 0.0
        referee.steady += referee.stall
        velocity, spin = np.array([chance.uniform(-1, 1) for _ in range(6)]).reshape(2, 3)
        grip, seed = chance.random(), chance.random()
        for _ in range(chance.choice([1, 3, 10, 30, 50])):
            position = np.clip(position + 0.6 * velocity * TICK, -0.3, 0.8)
            if (referee.ticks + 1) % 3 == 0:
                turn = Rotation.from_rotvec(9 * spin * TICK) * turn
                hand = make_hand(
                    position, turn=turn.as_rotvec(), angles=grip * FIST, pinch=grip / 9
                )
                referee.hands = (
                    spoiled_hands(random.Random(seed), hand) if faults & {8, 9} else [hand]
                )
            referee.tick()
            referee.stall = 0.0


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("seed", range(6))
def test_no_rule_breaks_under_random_faults(seed):
    referee = Referee(
        command=("twist", "pose")[seed % 2],
        gripper_open=(1.0,),
        gripper_closed=(0.0,),
        **(ALLEGRO if seed == 0 else {}),
    )
    referee.joints = dict.fromkeys(ALLEGRO_JOINTS, 0.4)
    play(referee, random.Random(seed), episodes=250)
    states = Counter(each.state for each in referee.commands)
    assert states[State.ENGAGED] > 800, "the run proves little unless the robot often moves"
    assert states[State.STOPPED] > 500
