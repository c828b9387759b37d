import numpy as np
import pytest

from hand_pose_ros.teleop import Pose
from hand_pose_ros.teleop.simulation.robot import PERIOD, SimulatedRobot
from hand_pose_ros.teleop.simulation.scene import CUBE_START, TARGET


def run(robot, seconds, command=lambda: None):
    for _ in range(round(seconds / PERIOD)):
        command()
        robot.step()


def test_the_arm_follows_a_twist_and_halts_when_the_commands_end():
    robot = SimulatedRobot()
    start, linear, angular = robot.tool, np.array([0.05, -0.05, 0.05]), np.array([0, 0, 0.3])
    run(robot, 0.9, lambda: robot.command_twist(linear, angular))
    run(robot, 1.0)
    assert robot.tool.is_near(start.moved(linear, angular), distance=0.003, angle=0.01)


def test_the_gripper_carries_the_cube():
    robot = SimulatedRobot()
    down, lift = robot.tool.rotation, np.array([0, 0, 0.1])

    def go(position):
        for waypoint in np.linspace(robot.tool.position, position, 70):
            robot.command_pose(Pose(waypoint, down))
            robot.step()
        run(robot, 0.3)

    go(CUBE_START + lift)
    go(CUBE_START)
    robot.command_gripper(0.0)
    go(CUBE_START)
    go(CUBE_START + lift)
    go(TARGET + lift)
    assert robot.cube.position == pytest.approx(TARGET + lift, abs=0.005)


def test_the_allegro_hand_takes_its_own_joints_and_no_others():
    robot = SimulatedRobot("allegro")
    robot.command_fingers({"joint_1.0": 1.0, "joint_2.0": np.nan, "panda_joint1": 1.0, "other": 1})
    run(robot, 0.5)
    joints = [robot.joints[name] for name in ("joint_1.0", "joint_2.0", "panda_joint1")]
    assert joints == pytest.approx([1, 0, 0], abs=0.02)


def test_mujocos_warnings_are_logged_and_leave_no_file(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    robot = SimulatedRobot()
    robot.data.qvel[:] = 1e12
    robot.step()
    assert "unstable" in caplog.text
    assert not list(tmp_path.iterdir())
