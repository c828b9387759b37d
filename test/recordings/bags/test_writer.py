import numpy as np
import pytest
from rosbags.highlevel import AnyReader

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import DepthSource, Hand, Side
from hand_pose_ros.messages import hand_from_message
from hand_pose_ros.recordings.bags.writer import BagWriter

HAND = Hand(
    id=4,
    side=Side.LEFT,
    score=0.5,
    depth_source=DepthSource.STEREO,
    joints=np.random.default_rng(0).random((21, 3)),
    orientations=np.tile([0.0, 0.0, 0.0, 1.0], (21, 1)),
    sigma=np.ones(21),
    pixels=np.ones((21, 2)),
    angles=np.zeros(20),
)


@pytest.mark.parametrize("name", ["hands.mcap", "hands.db3", "hands"])
def test_a_reader_that_knows_nothing_of_this_package_reads_hands_tf_and_markers(tmp_path, name):
    with BagWriter(tmp_path / name) as bag:
        bag.write([HAND], stamp_ns=5, frame_id="eye")
        bag.write([], stamp_ns=6, frame_id="eye")
    assert [path.name for path in tmp_path.iterdir()] == [name]
    with AnyReader([tmp_path / name]) as reader:
        read = {
            (connection.topic, time): reader.deserialize(data, connection.msgtype)
            for connection, time, data in reader.messages()
        }
    np.testing.assert_array_equal(hand_from_message(read["/hands", 5].hands[0]).joints, HAND.joints)
    assert read["/hands", 6].hands == []
    wrist = read["/tf", 5].transforms[0]
    assert (wrist.header.frame_id, wrist.child_frame_id) == ("eye", "human_left_wrist")
    assert [{marker.action for marker in read["/hands/markers", t].markers} for t in (5, 6)] == [
        {0},
        {2},
    ]


def test_an_existing_folder_is_never_replaced(tmp_path):
    with pytest.raises(InputError, match="never replaced"):
        BagWriter(tmp_path)
