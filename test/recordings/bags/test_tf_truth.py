import numpy as np
import pytest
from bag_files import START_NS, noise_messages, write_bag
from drivers import header, tf_message
from scipy.spatial.transform import Rotation

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import Side
from hand_pose_ros.recordings import open_recording
from hand_pose_ros.recordings.bags.tf_truth import TfTruth

CAMERA_IN_ROOM = ("/tf_static", tf_message(("room", "eye", (1.0, 0.0, 0.0))))


def marker(seconds, name="mocap_right_wrist"):
    """It moves along x at 1 m/s and turns about z at 1 rad/s."""
    turn = Rotation.from_rotvec([0, 0, seconds]).as_matrix()
    message = tf_message(("room", name, (1.0 + seconds, 0.0, 0.5), turn))
    message.transforms[0].header = header(START_NS + round(seconds * 1e9), "room")
    return "/tf", message


def truths(tmp_path, transforms, names, count=3):
    with open_recording(write_bag(tmp_path / "take", noise_messages(count) + transforms)) as bag:
        return list(map(TfTruth(bag.bag, names), bag))


@pytest.mark.parametrize("names", [["mocap_"], ["mocap"], ["right_wrist=mocap_right_wrist"]])
def test_a_marker_is_interpolated_to_each_stamp_and_seen_from_the_camera(tmp_path, names):
    before, *during = truths(tmp_path, [CAMERA_IN_ROOM, marker(0.01), marker(0.09)], names)
    assert before is None
    for seconds, truth in zip((1 / 30, 2 / 30), during, strict=True):
        (hand,) = truth.hands
        assert hand.side is Side.RIGHT
        np.testing.assert_allclose(hand.joints[0], [seconds, 0, 0.5], atol=1e-8)
        assert Rotation.from_quat(hand.orientations[0]).magnitude() == pytest.approx(seconds)
        assert np.isnan(hand.joints[1:]).all()


def test_there_is_no_truth_while_the_markers_were_lost(tmp_path):
    transforms = [CAMERA_IN_ROOM, marker(0.0), marker(0.05), marker(0.19), marker(0.21)]
    found = [truth is not None for truth in truths(tmp_path, transforms, ["mocap_"], count=7)]
    assert found == [True, True, False, False, False, False, True]


@pytest.mark.parametrize(
    ("transforms", "name", "message"),
    [
        ([], "mocap_", "no transforms"),
        ([marker(0.0)], "vicon_", "no frame such as vicon_right_wrist; it has mocap_right_wrist"),
        ([marker(0.0)], "wrist=room", "expected a joint such as right_wrist"),
        ([marker(0.0)], "mocap_", "does not join 'mocap_right_wrist' to 'eye'"),
    ],
)
def test_unusable_tf_is_explained(tmp_path, transforms, name, message):
    with pytest.raises(InputError, match=message):
        truths(tmp_path, transforms, [name])
