"""The rules for starting and stopping, one at a time."""

from dataclasses import replace

import numpy as np
import pytest
from teleop_support import TOOL_START, WRIST_START, Bench, is_still, make_hand

from hand_pose_ros.geometry import DepthSource, Side
from hand_pose_ros.teleop import Pose, State

NAN = float("nan")


def change_hand(**changes):
    def fault(bench):
        bench.hands = [replace(bench.hands[0], **changes)]

    return fault


def spoil(field, index, value):
    def fault(bench):
        array = getattr(bench.hands[0], field).copy()
        array[index] = value
        change_hand(**{field: array})(bench)

    return fault


def setting(**values):
    return lambda bench: vars(bench).update(values)


def jump_clock(seconds):
    def fault(bench):
        bench.clock_offset += seconds

    return fault


def freeze_stamps(bench):
    bench.frozen_stamp = bench.send_hands(bench.hands)


def jump_wrist(bench):
    bench.hands = [make_hand(bench.hands[0].joints[0] + (0, 0, 0.1))]


def flip_wrist(bench):
    bench.hands = [make_hand(bench.hands[0].joints[0], turn=(0, 0, 1.0))]


def jump_tool(bench):
    bench.tool = bench.tool.moved(np.array([0, 0, 0.2]), np.zeros(3))


# Each fault, the seconds within which it must stop the robot, and a word of the reason.
LASTING_FAULTS = {
    "no hand": (setting(hands=[]), 0.03, "hand"),
    "no images": (setting(hands=None), 0.09, "nothing new"),
    "repeated stamps": (freeze_stamps, 0.1, "stale"),
    "old stamps": (setting(hand_delay=0.15), 0.03, "stamp"),
    "future stamps": (setting(hand_delay=-0.1), 0.03, "future"),
    "low score": (change_hand(score=0.6), 0.03, "score"),
    "NaN score": (change_hand(score=NAN), 0.03, "finite"),
    "unsure wrist": (spoil("sigma", 0, 0.1), 0.03, "max_sigma"),
    "NaN sigma": (spoil("sigma", 0, NAN), 0.03, "max_sigma"),
    "NaN fingertip": (spoil("joints", 8, NAN), 0.03, "finite"),
    "huge wrist": (spoil("joints", 0, 1e300), 0.03, "finite"),
    "NaN orientation": (spoil("orientations", 0, NAN), 0.03, "finite"),
    "zero orientation": (spoil("orientations", 0, 0.0), 0.03, "possible"),
    "assumed lens": (change_hand(depth_source=DepthSource.ASSUMED_LENS), 0.03, "assumed lens"),
    "other side": (change_hand(side=Side.LEFT), 0.03, "right hand"),
    "no tool": (setting(tool_reported=False), 0.16, "tool"),
    "old tool": (setting(tool_delay=0.2), 0.01, "tool"),
    "NaN tool": (setting(tool=Pose(np.full(3, NAN), np.eye(3))), 0.01, "tool"),
    "no heartbeat": (setting(deadman=None), 0.27, "heartbeat"),
}
PASSING_FAULTS = {
    "new id": (change_hand(id=2), 0.03, "lost"),
    "new depth source": (change_hand(depth_source=DepthSource.HAND_SIZE), 0.03, "source"),
    "new camera": (setting(frame_id="other"), 0.03, "frame"),
    "wrist jump": (jump_wrist, 0.03, "jumped"),
    "wrist flip": (flip_wrist, 0.03, "jumped"),
    "stamps step back": (setting(hand_delay=0.06), 0.03, "back in time"),
    "clock back": (jump_clock(-0.02), 0.01, "clock jumped"),
    "clock forward": (jump_clock(5.0), 0.01, "clock jumped"),
    "tool jump": (jump_tool, 0.01, "tool0) jumped"),
    "tool stamps step back": (setting(tool_delay=0.05), 0.01, "tool0) jumped"),
}
FAULTS = LASTING_FAULTS | PASSING_FAULTS


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_stops_the_robot_in_time_until_a_new_press(name):
    fault, deadline, word = FAULTS[name]
    bench = Bench().get_moving()
    healthy = {key: value for key, value in vars(bench).items() if key not in ("ticks", "steady")}
    fault(bench)
    bench.run(deadline)
    assert is_still(bench.last)
    assert bench.last.state == State.STOPPED
    assert word in bench.last.reason

    vars(bench).update(healthy)
    assert all(is_still(each) and "press it again" in each.reason for each in bench.run(0.6))
    bench.engage()


@pytest.mark.parametrize("name", sorted(LASTING_FAULTS.keys() - {"no heartbeat"}))
def test_a_press_does_not_engage_during_a_fault(name):
    fault, _, word = LASTING_FAULTS[name]
    bench = Bench()
    fault(bench)
    assert all(each.state != State.ENGAGED for each in bench.press().commands + bench.run(0.5))
    assert word in bench.last.reason or "has not arrived" in bench.last.reason


def test_nothing_moves_without_the_deadman():
    for deadman in (None, False):
        bench = Bench()
        bench.deadman = deadman
        assert all(map(is_still, bench.move((0.1, 0, 0)).commands))
        assert bench.last.state == State.IDLE
        assert "deadman" in bench.last.reason


def test_a_release_stops_at_once_from_full_speed():
    bench = Bench().get_moving()
    bench.teleop.on_deadman(False, bench.now)
    assert not bench.teleop.engaged
    assert is_still(bench.teleop.step(bench.now))


def test_a_deadman_that_is_already_down_at_the_start_does_not_engage():
    bench = Bench()
    bench.deadman = True
    assert all(each.state == State.STOPPED for each in bench.run(0.5))


def test_a_hand_that_comes_long_after_the_press_is_not_followed():
    bench = Bench()
    bench.hands = []
    bench.press().run(0.3)
    bench.hands = [make_hand()]
    assert all(each.state == State.STOPPED for each in bench.run(0.5))


def test_a_press_engages_only_once():
    bench = Bench().engage()
    bench.steady += 0.001
    bench.send_hands([])
    assert all(each.state == State.STOPPED for each in bench.run(0.5))


def test_a_fault_between_two_steps_still_stops():
    bench = Bench().get_moving()
    for hands in ([], bench.hands, bench.hands, bench.hands):
        bench.steady += 0.001
        bench.send_hands(hands)
    assert bench.tick().state == State.STOPPED


def test_a_heartbeat_that_resumes_after_a_stall_does_not_hide_the_gap():
    bench = Bench(hand_timeout=1, max_hand_age=1, tool_timeout=1).get_moving()
    bench.steady += 0.3
    assert bench.tick().state == State.STOPPED


def test_frames_that_stop_while_the_clock_stands_still_stop_the_robot():
    bench = Bench().get_moving()
    freeze_stamps(bench)
    for _ in range(9):
        bench.clock_offset -= 0.00999
        bench.tick()
    assert "nothing new" in bench.last.reason


def test_a_static_tool_transform_is_not_a_fresh_one():
    bench = Bench()
    bench.tool_reported = False
    bench.teleop.on_tool(TOOL_START, bench.now, stamp=None)
    assert bench.press().last.state != State.ENGAGED
    assert "static" in bench.last.reason


def test_one_dropped_frame_is_no_fault():
    bench = Bench().get_moving()
    hands, bench.hands = bench.hands, None
    bench.run(0.03)
    bench.hands = hands
    assert bench.run(0.2)[-1].state == State.ENGAGED


@pytest.mark.parametrize("glitch", [{"position": WRIST_START + 0.03}, {"turn": (0.4, 0, 0)}])
def test_a_one_frame_glitch_too_small_to_stop_for_does_not_move_the_robot(glitch):
    bench = Bench().engage()
    for hand in (make_hand(**glitch), make_hand(), make_hand()):
        bench.hands = [hand]
        bench.run(0.03)
    assert bench.last.state == State.ENGAGED
    assert all(map(is_still, bench.commands))


def test_another_hand_neither_takes_over_nor_disturbs():
    bench = Bench().engage()
    for step in range(30):
        bench.hands = [make_hand(WRIST_START + 0.002 * step, id=2), make_hand()]
        assert is_still(bench.tick())
    assert bench.last.state == State.ENGAGED


def test_a_press_with_two_candidate_hands_picks_neither():
    bench = Bench()
    bench.hands = [make_hand(id=2), make_hand()]
    assert bench.press().last.state != State.ENGAGED
    assert "several right hands" in bench.last.reason


def test_engaging_is_never_anchored_on_the_previous_hand():
    bench = Bench()
    bench.run(0.15)
    bench.hands = [make_hand(WRIST_START + 0.03, id=2)]
    bench.run(0.03)
    bench.deadman = True
    assert all(map(is_still, bench.run(0.5)))
    assert bench.last.state == State.ENGAGED


def test_engaging_is_never_anchored_on_frames_from_before_a_gap():
    bench = Bench()
    bench.run(0.15)
    bench.hands = None
    bench.run(0.3)
    bench.hands, bench.deadman = [make_hand(WRIST_START + 0.1)], True
    assert all(map(is_still, bench.run(0.5)))
    assert bench.last.state == State.ENGAGED


@pytest.mark.parametrize("command", ["twist", "pose"])
def test_engaging_again_elsewhere_causes_no_jump(command):
    bench = Bench(command=command).get_moving()
    bench.deadman = False
    bench.move((-0.1, 0.1, 0.1), turn=(0.5, 0, 0))
    before = bench.tool
    bench.engage().run(0.5)
    assert bench.tool.is_near(before, distance=1e-9, angle=1e-9)


def test_a_stop_holds_the_measured_pose_and_does_not_follow_a_sagging_tool():
    bench = Bench(command="pose").engage()
    bench.blocked = True
    bench.move((0.015, 0, 0))
    bench.deadman = False
    for _ in range(10):
        assert bench.tick().pose.is_near(TOOL_START, distance=1e-9, angle=1e-9)
        bench.tool = bench.tool.moved(np.array([0, 0, -0.001]), np.zeros(3))


def test_a_stop_holds_the_pose_where_it_happened():
    bench = Bench(command="pose").engage().move((0.015, 0, 0))
    stopped_at, bench.deadman = bench.tool, False
    assert bench.tick().pose.is_near(stopped_at, distance=1e-9, angle=1e-9)


def test_a_stopped_tool_that_something_else_moves_is_not_pulled_back():
    bench = Bench(command="pose").press()
    bench.deadman, bench.blocked = False, True
    bench.tick()
    for _ in range(10):
        bench.tool = bench.tool.moved(np.array([0, 0, 0.03]), np.zeros(3))
        assert bench.tick().pose.is_near(bench.tool, distance=1e-9, angle=1e-9)


@pytest.mark.parametrize("deadman", [False, True])
def test_a_glitch_in_tf_is_never_held_as_a_target(deadman):
    bench = Bench(command="pose").engage()
    bench.deadman, bench.blocked = deadman, True
    for _ in range(10):
        jump_tool(bench)
        bench.run(0.05)
        bench.tool = TOOL_START
        bench.run(0.05)
    poses = [each.pose for each in bench.commands]
    assert all(pose.is_near(TOOL_START, distance=1e-9, angle=1e-9) for pose in poses)


def test_a_tool_that_jumps_and_stays_is_believed_in_the_end():
    bench = Bench(command="pose").engage()
    bench.blocked = True
    jump_tool(bench)
    assert bench.run(0.35)[-1].pose.is_near(bench.tool, distance=1e-9, angle=1e-9)


def test_no_pose_is_sent_before_a_fresh_one_is_known():
    bench = Bench(command="pose")
    bench.tool_delay = 1.0
    assert all(each.pose is None for each in bench.press().commands)


def test_a_tool_pose_that_is_not_finite_is_never_held_as_a_target():
    bench = Bench(command="pose")
    bench.tool = Pose(np.full(3, NAN), np.eye(3))
    assert all(each.pose is None for each in bench.press().commands)
