import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from teleop_support import TOOL_START, Bench

from hand_pose_ros.teleop import Pose, State

RIGHT, UP, FORWARD = np.array([(0, -1, 0), (0, 0, 1), (1, 0, 0)])
# Where each camera looks and where the top of its image points, for an operator who faces along x.
CAMERAS = {"front": (-FORWARD, UP), "head": (FORWARD, UP), "desk": (UP, FORWARD)}


def optical_axes(looking, top):
    return np.column_stack([np.cross(looking, top), -top, looking])


def settled_travel(bench, shift, **motion):
    bench.engage().move(shift, **motion).run(1.5)
    return bench.travel


@pytest.mark.parametrize("command", ["twist", "pose"])
@pytest.mark.parametrize("view", CAMERAS)
@pytest.mark.parametrize("way", [RIGHT, UP, FORWARD], ids=["right", "up", "forward"])
def test_the_tool_goes_the_way_of_the_operators_hand(view, way, command):
    seen = 0.1 * way @ optical_axes(*CAMERAS[view])
    assert settled_travel(Bench(view=view, command=command), seen) == pytest.approx(
        0.1 * way, abs=1e-3
    )


@pytest.mark.parametrize("way", [RIGHT, UP, FORWARD], ids=["right", "up", "forward"])
def test_tf_can_say_where_the_camera_is(way):
    bench, rotation = Bench(view="tf"), Rotation.from_rotvec((0.3, -1.0, 2.0)).as_matrix()
    bench.camera = {"camera": Pose(np.ones(3), rotation)}
    assert settled_travel(bench, 0.1 * way @ rotation) == pytest.approx(0.1 * way, abs=1e-3)


@pytest.mark.parametrize(
    "camera",
    [
        {},
        {"camera": TOOL_START, "camera_stamp": 1.0},
        {"camera": Pose(np.full(3, np.nan), np.eye(3))},
    ],
)
def test_a_missing_or_stale_camera_transform_moves_nothing(camera):
    bench = Bench(view="tf")
    bench.camera = camera
    assert bench.press().last.state != State.ENGAGED
    assert "camera's frame" in bench.last.reason


def test_an_operator_who_faces_the_robot_pushes_it_towards_its_base():
    travel = settled_travel(Bench(view="head", operator_yaw=np.pi), (0, 0, 0.1))
    assert travel == pytest.approx((-0.1, 0, 0), abs=1e-3)


def test_the_scale_applies_to_distance_and_not_to_angle():
    bench = Bench(view="head", scale=0.5)
    travel = settled_travel(bench, (0, 0, 0.1), turn=(0, 0, 0.4))
    assert travel == pytest.approx((0.05, 0, 0), abs=1e-3)
    assert TOOL_START.motion_to(bench.tool)[1] == pytest.approx((0.4, 0, 0), abs=5e-3)


def test_locked_axes_stay_still():
    bench = Bench(view="head", locked_axes=("z", "roll", "pitch"))
    travel = settled_travel(bench, (0.05, 0.05, 0.05), turn=(0.2, 0.2, 0.2))
    assert travel == pytest.approx((0.05, -0.05, 0), abs=1e-3)
    assert TOOL_START.motion_to(bench.tool)[1] == pytest.approx((0, 0, -0.2), abs=5e-3)
