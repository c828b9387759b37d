import mujoco
import numpy as np
import pytest
from teleop_support import (
    ALLEGRO,
    ALLEGRO_JOINTS,
    FIST,
    FLAT,
    TICK,
    Bench,
    make_hand,
    pinching_angles,
)

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import Side
from hand_pose_ros.teleop.robot_hand import RobotHand

START = dict.fromkeys(ALLEGRO_JOINTS, 0.4)
# Its fingers point along x and curl down; the second one's outer joint copies its inner one.
CLAW = """<mujoco><compiler angle="radian"/>
<default><joint axis="0 1 0" range="0 1.5"/><geom size=".01"/></default>
<asset><mesh name="shell" file="not-here.stl"/></asset>
<worldbody><body name="palm"><freejoint/><geom type="mesh" mesh="shell"/>
  <body><joint name="wrist"/><geom/>
    <body pos="0 .06 0"><joint name="thumb"/><geom/><site name="a" pos=".08 0 0"/></body>
    <body pos=".08 0 0"><joint name="inner"/><geom/>
      <body pos=".05 0 0"><joint name="outer"/><geom/><site name="b" pos=".04 0 0"/></body>
</body></body></body></worldbody>
<equality><joint joint1="outer" joint2="inner"/></equality></mujoco>"""


@pytest.fixture(scope="module")
def allegro():
    return RobotHand(ALLEGRO["finger_model"], ALLEGRO["fingertips"])


def retarget(angles, *, joints=START, side=Side.RIGHT, **settings):
    bench = Bench(side=side, **(ALLEGRO | settings))
    bench.hands, bench.joints = [make_hand(angles=angles, side=side, turn=(1, 2, 0))], joints
    bench.engage().run(2)
    return bench


def sent(bench):
    return np.array([list(each.fingers.values()) for each in bench.commands if each.fingers])


@pytest.mark.parametrize("side", Side)
def test_each_finger_bends_with_the_operators(side):
    pointing = np.where(np.arange(20) // 4 == 1, 0, FIST)
    bends = sent(retarget(pointing, side=side))[-1].reshape(4, 4)[:3, 1:].sum(axis=1)
    assert bends[0] < 0.5
    assert bends[1:].min() > 2.5


def test_a_pinch_brings_the_robots_fingertips_together(allegro):
    data = mujoco.MjData(allegro.model)
    data.qpos[allegro.indices] = sent(retarget(pinching_angles()))[-1]
    mujoco.mj_kinematics(allegro.model, data)
    thumb, index = data.site_xpos[allegro.sites[:2]]
    assert np.linalg.norm(thumb - index) < 0.028  # The tips are balls 24 mm across.


@pytest.mark.parametrize("angles", [FIST, FLAT, -FIST, 3 * FIST])
def test_the_fingers_ramp_from_where_they_were_and_keep_their_limits(allegro, angles):
    positions = sent(retarget(angles))
    assert positions[0] == pytest.approx(0.4)
    assert ((allegro.low <= positions) & (positions <= allegro.high)).all()
    speeds = (np.abs(np.diff(positions, axis=0)) / TICK / (allegro.high - allegro.low)).max(axis=1)
    assert speeds[:10].max() < 0.2
    assert 0.3 < speeds.max() <= 1.5 + 1e-9


def test_fingers_measured_past_a_limit_are_commanded_within_it(allegro):
    assert (sent(retarget(FIST, joints=dict.fromkeys(ALLEGRO_JOINTS, 1.8))) <= allegro.high).all()


@pytest.mark.parametrize("joints", [{}, START | {"joint_3.0": float("nan")}])
def test_fingers_in_an_unknown_place_are_left_alone(joints):
    bench = retarget(FIST, joints=joints)
    assert len(sent(bench)) == 0
    assert "joint_states" in bench.last.reason


def test_old_joint_states_do_not_count():
    bench = Bench(**ALLEGRO)
    bench.teleop.on_joints(START, bench.now)
    bench.run(1)
    assert bench.engage().last.fingers is None


def test_a_hand_without_feedback_starts_where_it_is_said_to_and_then_where_it_was_left():
    bench = retarget(FIST, joints={}, finger_start=(0.3,) * 16)
    assert sent(bench)[0] == pytest.approx(0.3)
    left = bench.last.fingers
    assert bench.engage().last.fingers == pytest.approx(left)


@pytest.mark.parametrize(
    "changes", [{"sigma": np.array([0.01, *[np.inf] * 20])}, {"joints": np.full((21, 3), 0.3)}]
)
def test_fingers_that_are_not_seen_are_not_followed(changes):
    bench = Bench(**ALLEGRO)
    bench.hands, bench.joints = [make_hand(**changes)], START
    assert bench.engage().last.fingers is None
    assert "not seen well" in bench.last.reason


def test_an_mjcf_hand_needs_no_meshes_and_keeps_its_wrist_and_couplings(tmp_path):
    (tmp_path / "claw.xml").write_text(CLAW)
    joints = dict.fromkeys(("thumb", "inner", "outer"), 0.0)
    bench = retarget(
        FIST, joints=joints, finger_model=str(tmp_path / "claw.xml"), fingertips=("a", "b")
    )
    fingers = bench.last.fingers
    assert fingers.keys() == joints.keys()
    assert fingers["inner"] > 1
    assert fingers["outer"] == pytest.approx(fingers["inner"], abs=0.01)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"finger_model": "missing.urdf"}, "missing.urdf"),
        ({"finger_model": __file__}, "URDF or MJCF"),
        ({"fingertips": ("link_15.0_tip", "index")}, "link_3.0_tip.* got 'index'"),
        ({"fingertips": ("link_3.0", "link_3.0_tip")}, "finger of its own"),
        ({"finger_start": (0.0,)}, "finger_start"),
    ],
)
def test_a_hand_that_cannot_be_used_is_refused_with_the_cause(changes, message):
    with pytest.raises(InputError, match=message):
        Bench(**(ALLEGRO | changes))
