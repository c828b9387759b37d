"""Each preset through a real node, with messages as its driver publishes them."""

import pytest
from ros_support import NodeProcess, Probe
from ros_support.camera import BEST_EFFORT, RELIABLE, Camera, distance, joints

# isort: split
from drivers import DRIVERS

from hand_pose_ros.errors import InputError
from hand_pose_ros.msg import Hand
from hand_pose_ros.recordings.presets import read_camera_parameters, read_preset
from hand_pose_ros.resources import CONFIG
from hand_pose_ros.tracking import HandTracker

PRESETS = sorted(file.stem for file in (CONFIG / "cameras").glob("*.yaml"))
SENSOR_DATA_QOS = {"stereo_image_proc"}


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_all_that_its_camera_needs(name, demo_frames, expected_hands, tmp_path):
    frame, mono = demo_frames[0], name == "usb_cam"
    clean = expected_hands[0][0]
    if mono:
        clean = HandTracker(frame.rig.left_only()).update(frame.images[:1], 0)[0]

    def publish(stamp_ns):
        return DRIVERS[name](frame.images, frame.rig, stamp_ns, tmp_path)

    parameters = {"camera": name, "threads": 1, **publish(0).parameters}
    executable = "rgb_tracker" if mono else "stereo_tracker"
    with NodeProcess(executable, parameters=parameters), Probe() as probe:
        camera = Camera(probe, BEST_EFFORT if name in SENSOR_DATA_QOS else RELIABLE)
        result = camera.connect(lambda stamp_ns: publish(stamp_ns).messages)
    assert result.hands[0].depth_source == (Hand.HAND_SIZE if mono else Hand.STEREO)
    # Grey and resampled images move the networks' answers a little.
    assert distance(joints(result), clean.joints) < 0.02


def test_an_unknown_preset_lists_the_known_ones():
    with pytest.raises(InputError, match=r"realsense.*got 'realsens'"):
        read_preset("realsens")


def test_a_parameter_files_camera_settings_lie_over_its_preset(tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text(
        "left: {stereo_tracker: {ros__parameters: {camera: zed, left_topic: a, smoothing: 2}}}"
    )
    assert read_camera_parameters(file) == read_preset("zed") | {"left_topic": "a"}
