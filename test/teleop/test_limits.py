import numpy as np
import pytest
from teleop_support import TICK, TOOL_START, Bench

from hand_pose_ros.geometry.arrays import norm

BOX = {"workspace_min": (0.3, -0.1, 0.3), "workspace_max": (0.5, 0.1, 0.5)}
both_commands = pytest.mark.parametrize("command", ["twist", "pose"])


@both_commands
def test_a_quick_hand_is_followed_at_the_limits_and_no_faster(command):
    bench = Bench(command=command).engage()
    bench.move((0.3, 0.1, 0), turn=(1.2, 0, 0)).run(2)
    for name, speed, acceleration in (("linear", 0.25, 1.0), ("angular", 0.8, 4.0)):
        velocities = np.array([getattr(each, name) for each in bench.commands])
        assert norm(velocities).max() == pytest.approx(speed)
        assert norm(np.diff(velocities, axis=0)).max() == pytest.approx(acceleration * TICK)
    assert bench.travel == pytest.approx((0, 0.3, -0.1), abs=1e-3)


def test_a_late_step_does_not_leap():
    bench = Bench().engage().move((0.1, 0, 0), seconds=0.09)
    before = bench.last.linear
    bench.steady += 0.05
    assert 0 < norm(bench.tick().linear - before) <= 1.0 * 2 * TICK + 1e-9


@both_commands
def test_the_tool_stops_at_the_workspaces_corner_and_comes_back(command):
    bench = Bench(command=command, **BOX).engage()
    bench.move((0.3, -0.3, -0.3), seconds=0.6).run(1.5)
    assert bench.travel == pytest.approx((0.1, 0.1, 0.1), abs=1e-3)
    assert "workspace" in bench.last.reason
    bench.move((-0.3, 0.3, 0.3), seconds=0.6).run(1.5)
    assert bench.travel == pytest.approx((0, 0, 0), abs=1e-3)
    assert bench.last.reason == ""


@both_commands
def test_swerving_just_before_a_wall_does_not_carry_the_tool_through_it(command):
    bench = Bench(command=command, max_speed=1.0, max_lead=1.0, workspace_max=(0.8, 0.3, 1.0))
    bench.engage().move((0.6, 0, 0), seconds=0.6).move((0, 0, 0.6), seconds=0.45)
    for _ in range(100):
        bench.tick()
        assert bench.tool.position[1] <= 0.3 + 1e-4


@both_commands
@pytest.mark.parametrize(
    ("box", "up"),
    [({"workspace_max": (0.8, 0.8, 0.2)}, 1), ({"workspace_min": (-0.8, -0.8, 0.6)}, -1)],
    ids=["above", "below"],
)
def test_a_tool_outside_the_workspace_is_not_pulled_in_and_goes_no_farther_out(command, box, up):
    bench = Bench(command=command, **box).engage()
    bench.move((0, -0.1 * up, 0)).run(0.5)
    assert bench.travel == pytest.approx((0, 0, 0), abs=1e-9)
    bench.move((0, 0.15 * up, 0)).run(1.5)
    assert bench.travel == pytest.approx((0, 0, -0.05 * up), abs=1e-3)


def test_a_target_pose_waits_for_a_blocked_arm_and_the_status_says_so():
    bench = Bench(command="pose").engage()
    bench.blocked = True
    bench.move((0.3, 0, 0), turn=(1.5, 0, 0)).run(2)
    assert bench.last.pose.is_near(TOOL_START, distance=0.101, angle=0.61)
    assert "not following" in bench.last.reason
