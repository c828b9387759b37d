import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_pose_ros.geometry import DepthSource, Hand, Side
from hand_pose_ros.geometry.skeleton import JOINT_NAMES
from hand_pose_ros.message_types import make_live, make_stored, serialise, typestore
from hand_pose_ros.messages import DEPTH_SOURCE_CODES, SIDE_CODES, Messages, hand_from_message


def some_hand(hand_id, side=Side.RIGHT):
    random = np.random.default_rng(hand_id)
    return Hand(
        id=hand_id,
        side=side,
        score=0.75,
        depth_source=DepthSource.HAND_SIZE,
        joints=random.normal(size=(21, 3)),
        orientations=Rotation.random(21, rng=random).as_quat(),
        sigma=np.r_[np.inf, random.random(20)],
        pixels=random.random((21, 2)) * 640,
        angles=random.random(20),
    )


@pytest.fixture
def messages():
    return Messages(make_stored)


def test_the_definition_has_the_codes_and_joint_order_in_use():
    definition = typestore().types["hand_pose_ros/msg/Hand"]
    for kind, code in (SIDE_CODES | DEPTH_SOURCE_CODES).items():
        assert getattr(definition, kind.name) == code
    assert [getattr(definition, name.upper()) for name in JOINT_NAMES] == list(range(21))


def test_a_hand_survives_serialisation(messages):
    hand, kind = some_hand(3), "hand_pose_ros/msg/HandArray"
    sent = messages.hand_array(messages.header(1_500_000_000, "camera"), [hand])
    received = typestore().deserialize_cdr(typestore().serialize_cdr(sent, kind), kind)
    copy = hand_from_message(received.hands[0])
    assert (received.header.stamp.sec, received.header.stamp.nanosec) == (1, 500_000_000)
    assert (copy.id, copy.side, copy.depth_source) == (3, hand.side, hand.depth_source)
    for name in ("joints", "orientations", "sigma", "pixels", "angles", "score"):
        np.testing.assert_allclose(getattr(copy, name), getattr(hand, name), rtol=1e-6)


def test_tf_stays_with_the_longest_tracked_hand_of_a_side(messages):
    old, new = some_hand(1), some_hand(2)
    header = messages.header(0, "camera")
    frames = {each.child_frame_id: each for each in messages.tf(header, [old, new]).transforms}
    assert len(frames) == 6
    assert frames["human_right_little_tip"].transform.translation.x == old.joints[20, 0]
    every = messages.tf(header, [old, some_hand(4, Side.LEFT)], prefix="", all_joints=True)
    assert len({each.child_frame_id for each in every.transforms}) == 42


def test_a_lost_hands_markers_are_deleted_once(messages):
    header = messages.header(0, "camera")
    shown = messages.markers(header, [some_hand(7)]).markers
    deleted = messages.markers(header, []).markers
    assert {(each.ns, each.id) for each in deleted} == {(each.ns, each.id) for each in shown}
    assert {each.action for each in deleted} == {shown[0].DELETE}
    assert messages.markers(header, []).markers == []


@pytest.mark.parametrize("method", ["hand_array", "tf", "markers"])
def test_what_is_stored_reads_back_in_ros_as_what_is_published(messages, method):
    pytest.importorskip("ros_support")
    from rclpy.serialization import deserialize_message, serialize_message

    live, stored = (
        getattr(each, method)(each.header(5, "camera"), [some_hand(1)])
        for each in (Messages(make_live), messages)
    )
    written = serialise(stored)
    published = serialize_message(live)
    assert deserialize_message(written, type(live)) == deserialize_message(published, type(live))
