"""The time of one teleop step, with and without finger retargeting.

python -m benchmarks.teleop [--steps N]

Every step here also takes a new frame of two hands, a heartbeat, a tool pose and joint states,
which at the default rates only every third step does.
"""

import argparse
import time

import numpy as np
import yaml

from hand_pose_ros.geometry import DepthSource, Hand, Side
from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.geometry.kinematics import pose_hand
from hand_pose_ros.resources import CONFIG
from hand_pose_ros.teleop import Instant, Pose, State, Teleop, TeleopSettings

WARM_UP = 20
PERIOD = 0.01


def waving_hand(side: Side, moment: float) -> Hand:
    angles = np.tile([0, 0.5, 0.6, 0.4], 5) * (1 + np.sin(2 * moment))
    position = np.array([0, 0, 0.5]) + 0.1 * np.sin(moment * np.array([1, 2, 3]))
    joints, orientations = pose_hand(side, angles, position=position)
    return Hand(
        id=list(Side).index(side),
        side=side,
        score=1.0,
        depth_source=DepthSource.STEREO,
        joints=joints,
        orientations=orientations,
        sigma=np.full(21, 0.005),
        pixels=np.zeros((21, 2)),
        angles=angles,
    )


def step_times(robot: str, command: str, steps: int) -> Array:
    file = yaml.safe_load((CONFIG / f"teleop/sim_{robot}.yaml").read_text())
    teleop = Teleop(TeleopSettings(**file["/**/teleop"]["ros__parameters"] | {"command": command}))
    tool = Pose(np.array([0.5, 0.0, 0.3]), np.eye(3))
    joints = {f"joint_{number}.0": 0.3 for number in range(16)} | {"panda_finger_joint1": 0.04}
    seconds = []
    for index in range(WARM_UP + steps):
        now = Instant(index * PERIOD, index * PERIOD)
        hands = [waving_hand(side, now.time) for side in Side]
        start = time.perf_counter()
        teleop.on_deadman(index > WARM_UP / 2, now)
        teleop.on_tool(tool, now, stamp=now.time)
        teleop.on_joints(joints, now)
        teleop.on_hands(hands, now, stamp=now.time, frame_id="camera")
        result = teleop.step(now)
        seconds.append(time.perf_counter() - start)
        tool = tool.moved(result.linear * PERIOD, result.angular * PERIOD)
    if result.state != State.ENGAGED or (result.gripper is None and result.fingers is None):
        raise RuntimeError(f"expected everything to follow the hand, got: {result.reason}")
    return np.array(seconds[WARM_UP:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=3000)
    steps = parser.parse_args().steps
    print(f"{'ms a step':24}{'median':>8}{'95%':>8}{'99%':>8}")
    for robot in ("gripper", "allegro"):
        for command in ("twist", "pose"):
            figures = 1000 * np.percentile(step_times(robot, command, steps), [50, 95, 99])
            print(f"{f'{command} and {robot}':24}" + "".join(f"{ms:8.2f}" for ms in figures))


if __name__ == "__main__":
    main()
