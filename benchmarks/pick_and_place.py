"""A rendered hand moves the simulated arm's cube to its mark, through the real nodes over DDS.

python -m benchmarks.pick_and_place [--video FILE] [--seed N] [--command twist|pose] [--blind]

The hand follows a script. In its pauses it corrects for where the tool is, as an operator who
watches the robot does. With --blind it does not, and every error of the tracker counts.
"""

import argparse
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import numpy as np
import rclpy
from geometry_msgs.msg import PoseStamped, TwistStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool
from tqdm import tqdm

from benchmarks.lockstep import TICK_NS, Lockstep
from hand_pose_ros.geometry import Side
from hand_pose_ros.geometry.arrays import Array, norm
from hand_pose_ros.msg import HandArray, TeleopStatus
from hand_pose_ros.nodes.dds import keep_on_this_machine, prefer_shipped_profile
from hand_pose_ros.nodes.frame_publisher import FramePublisher
from hand_pose_ros.nodes.processes import node_command, tracker_command
from hand_pose_ros.nodes.tf_listener import listen_to_tf
from hand_pose_ros.recordings import Frame
from hand_pose_ros.resources import CONFIG
from hand_pose_ros.stamps import NANOSECONDS
from hand_pose_ros.teleop.clutch import VIEWS
from hand_pose_ros.teleop.simulation.robot import SimulatedRobot
from hand_pose_ros.teleop.simulation.scene import CUBE_START, TARGET
from training.synthetic.filming import performer, stage
from training.synthetic.poses import basic_pose
from training.synthetic.renderer import render
from training.synthetic.scene import PosedHand
from training.synthetic.staging import PALM_TO_CAMERA

TOLERANCE = 0.015
TICKS_PER_FRAME = 3
FRAME_TIME = TICKS_PER_FRAME * TICK_NS / NANOSECONDS
PRESS_TIME = 0.6
WRIST_START = np.array([0.03, -0.04, 0.56])
LIFT = np.array([0.0, 0.0, 0.08])
BASE_FROM_CAMERA = np.array(VIEWS["front"])
CORRECTION_RATE = 1.5
"""How quickly, in 1/s, the operator takes out an error."""


def script(hand: PosedHand) -> Iterator[tuple[PosedHand, Array | None]]:
    """The hand in each frame, and in a pause, where the tool should be."""
    home = SimulatedRobot().tool.position
    moves = [  # Seconds, where the tool should then be, and how closed the pinch.
        (PRESS_TIME + 0.4, home, 0),
        (1.2, CUBE_START + LIFT, 0),
        (1.0, CUBE_START, 0),
        (1.0, CUBE_START, 0),
        (0.7, CUBE_START, 1),
        (0.3, CUBE_START, 1),
        (0.8, CUBE_START + LIFT, 1),
        (1.4, TARGET + LIFT, 1),
        (1.0, TARGET, 1),
        (1.2, TARGET, 1),
        (0.7, TARGET, 0),
        (0.3, TARGET, 0),
        (1.0, TARGET + LIFT, 0),
    ]
    opened, pinched = (basic_pose(hand.subject, name) for name in ("open", "pinch"))
    before = np.append(home, 0)
    for seconds, place, pinch in moves:
        after = np.append(place, pinch)
        for progress in np.linspace(0, 1, round(seconds / FRAME_TIME)):
            now = before + (after - before) * (1 - np.cos(np.pi * progress)) / 2
            position = WRIST_START + (now[:3] - home) @ BASE_FROM_CAMERA
            angles = opened + now[3] * (pinched - opened)
            posed = replace(hand, position=position, rotation=PALM_TO_CAMERA, angles=angles)
            yield posed, after[:3] if (before[:3] == after[:3]).all() else None
        before = after


def start_nodes(stack: ExitStack, *, command: str, video: str) -> None:
    robot = ["--params-file", str(CONFIG / "teleop/sim_gripper.yaml")]
    simulated = {"use_sim_time": True}
    for line in (
        # It would warn of silence whenever rendering is slow.
        [*tracker_command(stereo=True, **simulated), "--log-level", "error"],
        node_command("teleop", simulated | {"lockstep": True, "command": command}) + robot,
        node_command("sim", simulated | {"video": video}) + robot,
    ):
        process = stack.enter_context(subprocess.Popen(line))
        stack.callback(process.send_signal, signal.SIGINT)


def perform(world: Lockstep, *, seed: int, command: str, blind: bool) -> tuple[Array, set[str]]:
    """The cube's place in each frame, and the reasons for any stop."""
    arm = {"twist": (TwistStamped, "teleop/twist"), "pose": (PoseStamped, "teleop/target_pose")}
    world.pace_by(*arm[command])
    world.pace_by(JointState, "joint_states")
    hands = world.collect(HandArray, "hands")
    statuses = world.collect(TeleopStatus, "teleop/status")
    deadman = world.node.create_publisher(Bool, "teleop/deadman", 1)
    camera, tf = FramePublisher(world.node, eyes=2), listen_to_tf(world.node)
    world.start()

    poses, aims = zip(*script(performer(seed, side=Side.RIGHT)), strict=True)
    scenes = stage([(hand,) for hand in poses], seed=seed)
    cube, correction, rng = [], np.zeros(3), np.random.default_rng(seed)
    for index, scene in enumerate(tqdm(scenes, total=len(poses), unit="frame", disable=None)):
        hand = replace(scene.hands[0], position=poses[index].position + correction)
        sample = render(replace(scene, hands=(hand,)), rng)
        frame = Frame(
            index=index,
            stamp_ns=world.now_ns,
            frame_id="camera",
            images=sample.images,
            rig=sample.rig,
        )
        if index == 0:  # Repeated until the tracker is up.
            world.wait_for(lambda: hands, each=partial(camera.publish, frame))
        else:
            camera.publish(frame)
            world.wait_for(lambda: world.is_current(hands))
        deadman.publish(Bool(data=index * FRAME_TIME > PRESS_TIME))
        for _ in range(TICKS_PER_FRAME):
            world.tick()
        cube.append(tf.lookup("sim_base", "cube").translation)
        if aims[index] is not None and not blind:
            tool = tf.lookup("sim_base", "sim_tool").translation
            error = aims[index] - tool
            if np.array_equal(aims[index], TARGET):  # The cube may sit askew in the gripper.
                error[:2] = (aims[index] - cube[-1])[:2]
            correction += CORRECTION_RATE * FRAME_TIME * error @ BASE_FROM_CAMERA
    return np.array(cube), {each.reason for each in statuses if each.state == TeleopStatus.STOPPED}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--video", default="", metavar="FILE", help="Film the run.")
    parser.add_argument("--seed", type=int, default=0, help="Picks the hand and the room.")
    parser.add_argument("--command", choices=("twist", "pose"), default="twist")
    parser.add_argument("--blind", action="store_true", help="Never look at the robot.")
    arguments = parser.parse_args()
    keep_on_this_machine()
    prefer_shipped_profile()
    rclpy.init()
    with ExitStack() as stack:
        stack.callback(rclpy.try_shutdown)
        start_nodes(stack, command=arguments.command, video=arguments.video)
        world = Lockstep(rclpy.create_node("operator"))
        cube, stops = perform(
            world, seed=arguments.seed, command=arguments.command, blind=arguments.blind
        )
    for reason in stops:
        print(f"teleop stopped: {reason}")
    lift, error = cube[:, 2].max() - CUBE_START[2], norm(cube[-1] - TARGET)
    print(f"The cube was lifted {1000 * lift:.0f} mm and lies {1000 * error:.1f} mm from its mark.")
    sys.exit(0 if error <= TOLERANCE and lift > LIFT[2] / 2 else 1)


if __name__ == "__main__":
    main()
