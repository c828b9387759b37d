from contextlib import closing

from ros_support import NodeProcess, Probe
from ros_support.camera import LATCHED

# isort: split
from bag_files import noise_messages, write_bag
from drivers import header, make, realsense, tf_message
from geometry_msgs.msg import TwistStamped
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage

from hand_pose_ros.message_types import to_live
from hand_pose_ros.recordings.bags.bag import Bag
from hand_pose_ros.recordings.images import decode_image


def robot_bag(path, frames):
    """A camera, and the commands that a robot was given meanwhile."""
    fast = make("geometry_msgs/Vector3", x=1.0, y=1.0, z=1.0)
    twist = make("geometry_msgs/Twist", linear=fast, angular=fast)
    messages = [("/tf_static", tf_message(("base_link", "camera_link", (0.0, 0.0, 1.0))))]
    for frame in frames:
        messages += realsense(frame.images, frame.rig, frame.stamp_ns).messages
        messages += [
            ("/teleop/twist", make("geometry_msgs/TwistStamped", header=header(), twist=twist)),
            ("/tf", tf_message(("base_link", "tool0", (0.0, 0.0, 1.0)))),
        ]
    return write_bag(path, messages)


def test_a_bags_camera_is_played_as_recorded_and_its_commands_never(demo_frames, tmp_path):
    bag = robot_bag(tmp_path / "run", demo_frames[:2])
    parameters = {"bag": str(bag), "clock": True, "loop": True, "speed": 0.05}
    with Probe() as probe, NodeProcess("play", parameters=parameters) as play:
        images = probe.collect(Image, "/camera/camera/infra1/image_rect_raw")
        infos = probe.collect(CameraInfo, "/camera/camera/infra2/camera_info")
        static, clock = (
            probe.collect(TFMessage, "/tf_static", LATCHED),
            probe.collect(Clock, "/clock"),
        )
        forbidden = probe.collect(TwistStamped, "/teleop/twist"), probe.collect(TFMessage, "/tf")
        probe.wait_for(lambda: len(images) > 4 and infos and static and clock)
        assert not probe.node.count_publishers("/teleop/twist")
        assert play.interrupt() == 0
        assert "Traceback" not in play.log

    first = realsense(demo_frames[0].images, demo_frames[0].rig, 0).messages
    assert (decode_image(images[0]) == decode_image(first[2][1])).all()
    assert list(infos[0].p) == list(first[1][1].p)
    assert static[0].transforms[0].child_frame_id == "camera_link"
    assert not any(forbidden)


def test_a_ros_1_bags_messages_become_the_same_live_ones(tmp_path):
    messages = noise_messages(1)
    with closing(Bag(write_bag(tmp_path / "run.bag", messages, storage="ros1"))) as bag:
        played = {topic: to_live(message) for topic, _, message in bag.messages(bag.topics)}
    assert played == {topic: to_live(message) for topic, message in messages}


def test_a_missing_recording_gets_one_line_and_a_failing_status(tmp_path):
    with NodeProcess("play", parameters={"bag": str(tmp_path / "absent")}) as play:
        assert play.process.wait(60) == 2
        (line,) = play.log.splitlines()
    assert "absent does not exist" in line
