"""The teleop and sim executables over DDS. The rules themselves are tested in test/teleop."""

import signal
from contextlib import ExitStack

import numpy as np
import pytest
import ros_support
from geometry_msgs.msg import PoseStamped, TwistStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from ros_support import NodeProcess, Probe
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool
from teleop_support import ALLEGRO, FIST, WRIST_START, make_hand
from tf2_msgs.msg import TFMessage

from benchmarks.lockstep import Lockstep
from hand_pose_ros.geometry import Side
from hand_pose_ros.message_types import make_live
from hand_pose_ros.messages import Messages
from hand_pose_ros.msg import HandArray, TeleopStatus
from hand_pose_ros.nodes.tf_listener import listen_to_tf

LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# A loaded machine cannot keep the default deadlines in real time.
PATIENT = dict.fromkeys(("hand_timeout", "max_hand_age", "tool_timeout", "deadman_timeout"), 1.0)
messages = Messages(make_live)


def speed(message):
    return np.linalg.norm([getattr(message.twist.linear, axis) for axis in "xyz"])


class Operator:
    """Feeds a teleop node in real time, for an arm that stands still."""

    def __init__(self, probe):
        self.probe, node = probe, probe.node
        self.twists = probe.collect(TwistStamped, "teleop/twist")
        self.statuses = probe.collect(TeleopStatus, "teleop/status", LATCHED)
        self.hands = node.create_publisher(HandArray, "hands", 1)
        self.tf = node.create_publisher(TFMessage, "/tf", 1)
        self.deadman = node.create_publisher(Bool, "teleop/deadman", 1)
        self.wrist = WRIST_START.copy()
        self.now_ns = lambda: node.get_clock().now().nanoseconds

    def send(self, *, down, step=0.0, **fields):
        self.wrist[0] += step
        array = messages.hand_array(
            messages.header(self.now_ns(), "camera"), [make_hand(self.wrist)]
        )
        for name, value in fields.items():
            setattr(array.hands[0], name, value)
        self.hands.publish(array)
        header = messages.header(self.now_ns(), "base_link")
        tool = messages.transform(header, "tool0", np.array([0.4, 0, 0.4]), np.eye(4)[3])
        self.tf.publish(TFMessage(transforms=[tool]))
        if down is not None:
            self.deadman.publish(Bool(data=down))

    def until(self, state, words="", **sending):
        def reached():
            last = self.statuses[-1] if self.statuses else None
            return last and last.state == state and last.reason.endswith(words) and last

        return self.probe.wait_for(reached, each=lambda: self.send(**sending))

    def get_moving(self, *, down=False):
        self.until(TeleopStatus.IDLE, "the deadman is released", down=down)
        self.until(TeleopStatus.ENGAGED, down=True)
        self.probe.wait_for(
            lambda: self.twists and speed(self.twists[-1]) > 0.02,
            each=lambda: self.send(down=True, step=0.005),
        )

    def until_still(self):
        self.probe.wait_for(lambda: speed(self.twists[-1]) == 0)


def test_it_moves_the_arm_and_every_ending_is_a_zero_twist():
    with NodeProcess("teleop", parameters=PATIENT) as node, Probe() as probe:
        probe.wait_for(lambda: "IDLE: no deadman has been heard" in node.log)
        operator = Operator(probe)
        operator.get_moving(down=None)
        twist = operator.twists[-1]
        assert twist.header.frame_id == "base_link"
        assert twist.twist.linear.y == pytest.approx(speed(twist))

        operator.until(TeleopStatus.STOPPED, "press it again", down=True, depth_source=99)
        operator.until_still()

        operator.get_moving()
        node.process.send_signal(signal.SIGTERM)
        probe.wait_for(lambda: "shut down" in operator.statuses[-1].reason)
        operator.until_still()
        assert node.process.wait(ros_support.PATIENCE) == 0


def test_it_stops_when_simulated_time_stands_still():
    parameters = PATIENT | {"use_sim_time": True}
    with NodeProcess("teleop", parameters=parameters), Probe() as probe, Probe() as timekeeper:
        operator, clock = Operator(probe), Lockstep(timekeeper.node)

        def advance():
            clock.tick()
            return clock.now_ns

        operator.now_ns = advance
        operator.get_moving()
        operator.until_still()
        probe.wait_for(lambda: operator.statuses[-1].state == TeleopStatus.STOPPED)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [({"max_sped": 0.05}, "expected 'max_speed'"), ({"lockstep": True}, "use_sim_time")],
)
def test_it_does_not_start_with_a_misspelt_limit_or_an_unsafe_clock(parameters, message):
    with NodeProcess("teleop", parameters=parameters) as node:
        assert node.process.wait(ros_support.PATIENCE) == 2
        assert message in node.log


def test_two_nodes_drive_two_simulated_arms_one_from_each_hand():
    allegro = ALLEGRO | {"fingertips": list(ALLEGRO["fingertips"]), "command": "pose"}
    with ExitStack() as stack:
        for side, end_effector, settings in (
            ("left", "gripper", {}),
            ("right", "allegro", allegro),
        ):
            frames = {f"{name}_frame": f"{side}_{name}" for name in ("base", "tool")}
            common = frames | {"use_sim_time": True}
            teleop = common | settings | {"side": side, "lockstep": True}
            sim = common | {"end_effector": end_effector, "cube_frame": f"{side}_cube"}
            stack.enter_context(NodeProcess("sim", parameters=sim, namespace=f"/{side}"))
            stack.enter_context(
                NodeProcess(
                    "teleop", parameters=teleop, namespace=f"/{side}", remap={"hands": "/hands"}
                )
            )
        node = stack.enter_context(Probe()).node
        world, tf = Lockstep(node), listen_to_tf(node)
        world.pace_by(TwistStamped, "/left/teleop/twist")
        world.pace_by(PoseStamped, "/right/teleop/target_pose")
        world.pace_by(JointState, "/left/joint_states")
        joints = world.pace_by(JointState, "/right/joint_states")
        hands = node.create_publisher(HandArray, "/hands", 1)
        deadmen = [node.create_publisher(Bool, f"/{side}/teleop/deadman", 1) for side in Side]
        world.start()
        world.wait_for(lambda: hands.get_subscription_count() == 2)
        world.wait_for(lambda: all(each.get_subscription_count() for each in deadmen))

        def act(frames, *, down, reach=0.0):
            for frame in range(frames):
                shift = reach * min(frame / 10, 1)
                left = make_hand((0.1, -shift, 0.5), side=Side.LEFT, id=2)
                right = make_hand((-0.1 - shift, 0, 0.5), angles=FIST)
                hands.publish(
                    messages.hand_array(messages.header(world.now_ns, "c"), [left, right])
                )
                for deadman in deadmen:
                    deadman.publish(Bool(data=down))
                for _ in range(3):
                    world.tick()
            return np.array([tf.lookup(f"{s}_base", f"{s}_tool").translation for s in Side])

        before = act(20, down=False)
        act(3, down=True)
        travel = act(45, down=True, reach=0.08) - before
        assert travel == pytest.approx(np.array([(0, 0, 0.08), (0, -0.08, 0)]), abs=0.003)
        assert dict(zip(joints[-1].name, joints[-1].position, strict=True))["joint_5.0"] > 1
