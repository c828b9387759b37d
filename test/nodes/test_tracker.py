"""One stereo_tracker process serves these tests; each brings its own camera."""

import re
from dataclasses import replace
from itertools import count

import cv2
import numpy as np
import pytest
from ros_support import NodeProcess, Probe
from ros_support.camera import (
    BEST_EFFORT,
    LATCHED,
    PERIOD_NS,
    RELIABLE,
    Camera,
    distance,
    image_messages,
    info_messages,
    joints,
    new_epoch,
    pair_messages,
)

# isort: split
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from drivers import image_message, tf_message, with_tx
from geometry_msgs.msg import PoseArray, PoseStamped
from sensor_msgs.msg import Image
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from hand_pose_ros.geometry.calibration import camera_infos, write_calibration
from hand_pose_ros.msg import Hand
from hand_pose_ros.recordings.images import decode_image
from hand_pose_ros.stamps import NANOSECONDS, stamp_to_ns

NAMESPACE = "/rig"
SAME = 1e-3
"""Metres. The networks magnify the rounding of stamps to a few tenths of a millimetre."""


@pytest.fixture(scope="module")
def node():
    parameters = {"rectified": False, "smoothng": 2, "threads": 1}
    with NodeProcess("stereo_tracker", namespace=NAMESPACE, parameters=parameters) as node:
        yield node
        assert node.interrupt() == 0
        assert "Traceback" not in node.log


@pytest.fixture
def probe(node):
    with Probe(NAMESPACE) as probe:
        yield probe


@pytest.fixture
def frame(demo_frames):
    return demo_frames[0]


@pytest.fixture
def clean(expected_hands):
    return expected_hands[0][0].joints


@pytest.fixture
def camera(probe, frame):
    camera = Camera(probe)
    camera.connect(lambda stamp_ns: pair_messages(frame, stamp_ns))
    return camera


@pytest.fixture
def set_parameters(probe):
    def set_parameters(**values):
        return probe.set_parameters(f"{NAMESPACE}/stereo_tracker", **values)

    yield set_parameters
    defaults = {"calibration": "", "tf_prefix": "human_", "tf_all_joints": False, "view_frame": ""}
    assert set_parameters(**defaults).successful


def wait_for_status(probe, words, each=None):
    reports = probe.collect(DiagnosticArray, "/diagnostics")
    statuses = lambda: (status for report in reports for status in report.status)  # noqa: E731
    return probe.wait_for(
        lambda: next((status for status in statuses() if words in status.message), None), each=each
    )


def stream(camera, messages_at):
    """Something to call for each further frame."""
    stamps = count(new_epoch(), PERIOD_NS)
    return lambda: camera.send(messages_at(next(stamps)))


def once(camera, frame):
    stamp_ns = new_epoch()
    return camera.exchange(pair_messages(frame, stamp_ns), stamp_ns)


@pytest.mark.parametrize("qos", [RELIABLE, BEST_EFFORT], ids=["reliable", "best effort"])
def test_each_frame_gives_the_librarys_hands_with_the_images_header(
    probe, qos, demo_frames, expected_hands
):
    camera = Camera(probe, qos)
    camera.connect(lambda stamp_ns: pair_messages(demo_frames[0], stamp_ns))
    (subscriber,) = probe.node.get_subscriptions_info_by_topic("left/image")
    assert subscriber.qos_profile.reliability == qos.reliability

    start = new_epoch()
    for frame, hands in zip(demo_frames, expected_hands, strict=True):
        stamp_ns = start + frame.stamp_ns
        result = camera.exchange(pair_messages(frame, stamp_ns), stamp_ns)
        assert result.header.frame_id == "left_optical"
        assert result.hands[0].depth_source == Hand.STEREO
        assert distance(joints(result), hands[0].joints) < SAME


def test_every_topic_tells_of_the_same_hand_and_of_its_loss(probe, camera, frame, expected_hands):
    hand = expected_hands[0][0]
    topics = {
        f"hands/{hand.side}/joints": PoseArray,
        f"hands/{hand.side}/wrist": PoseStamped,
        "/tf": TFMessage,
        "hands/markers": MarkerArray,
        "hands/overlay": Image,
        "hands/mask": Image,
    }
    received = [probe.collect(kind, topic) for topic, kind in topics.items()]
    probe.wait_for(lambda: all(received), each=lambda: once(camera, frame))
    result = once(camera, frame)
    poses, wrists, tf, markers, overlays, masks = received
    probe.wait_for(lambda: all(each[-1].header == result.header for each in (poses, wrists, masks)))

    assert poses[-1].poses == list(result.hands[0].joints)
    assert wrists[-1].pose == result.hands[0].joints[Hand.WRIST]
    links = {link.child_frame_id: link for link in tf[-1].transforms}
    tip = links[f"human_{hand.side}_index_tip"]
    assert (len(links), tip.header.frame_id) == (6 * len(result.hands), "left_optical")
    assert tip.transform.translation.z == pytest.approx(hand.joints[Hand.INDEX_TIP, 2], abs=SAME)
    column, row = hand.pixels[Hand.MIDDLE_MCP].round().astype(int)
    assert decode_image(masks[-1])[row, column] == 255
    assert (decode_image(overlays[-1])[row, column] != frame.images[0][row, column]).any()

    empty = once(camera, replace(frame, images=np.zeros_like(frame.images)))
    probe.wait_for(lambda: masks[-1].header == markers[-1].markers[0].header == empty.header)
    assert not empty.hands
    assert not decode_image(masks[-1]).any()
    assert {marker.action for marker in markers[-1].markers} == {Marker.DELETE}
    assert tf[-1].transforms[0].header != empty.header


def test_compressed_images_are_taken_where_there_are_no_raw_ones(probe, frame, clean):
    infos = info_messages(camera_infos(frame.rig))
    result = Camera(probe).connect(
        lambda stamp_ns: infos + image_messages(frame.images, stamp_ns, "png", "/compressed")
    )
    assert distance(joints(result), clean) < SAME


def test_a_burst_ends_on_its_newest_frame_and_skips_older_ones(probe, camera, frame):
    start = new_epoch()
    stamps = [start + index * PERIOD_NS for index in range(30)]
    burst = [message for stamp in stamps for message in image_messages(frame.images, stamp)]
    camera.exchange(burst, stamps[-1])
    answered = [stamp_to_ns(result.header.stamp) for result in camera.results]
    assert answered == sorted(answered)
    assert len(answered) < len(stamps)


def test_a_latched_calibration_is_found_and_a_new_one_is_taken_up(probe, frame, clean):
    camera = Camera(probe)
    left, right = camera_infos(frame.rig)
    send_images = stream(camera, lambda stamp_ns: image_messages(frame.images, stamp_ns))
    for scale in (1.1, 0.9):
        camera.send(info_messages([left, with_tx(right, right.p[3] * scale)]), LATCHED)
        probe.wait_for(lambda scale=scale: is_near(camera, clean * scale), each=send_images)


def is_near(camera, expected):
    last = camera.results[-1] if camera.results else None
    return last and last.hands and distance(joints(last), expected) < 0.015


def test_a_baseline_that_only_tf_knows_is_used(probe, frame, clean):
    camera = Camera(probe)
    left, right = camera_infos(frame.rig)
    link = ("left_optical", "right_optical", (frame.rig.baseline * 1.1, 0.0, 0.0))
    camera.send([("/tf_static", tf_message(link))], LATCHED)
    infos = info_messages([left, with_tx(right, 0.0)])
    send = stream(camera, lambda stamp_ns: infos + image_messages(frame.images, stamp_ns))
    probe.wait_for(lambda: is_near(camera, clean * 1.1), each=send)


def test_files_take_the_place_of_camera_info(probe, camera, frame, clean, set_parameters, tmp_path):
    files = [str(tmp_path / f"{eye}.yaml") for eye in ("left", "right")]
    refusal = set_parameters(calibration=files)
    assert not refusal.successful
    assert "left.yaml" in refusal.reason

    write_calibration(frame.rig, tmp_path)
    assert set_parameters(calibration=files).successful
    left, right = camera_infos(frame.rig)
    wrong = info_messages([left, with_tx(right, right.p[3] * 2)])
    result = camera.connect(lambda stamp_ns: wrong + image_messages(frame.images, stamp_ns))
    assert distance(joints(result), clean) < SAME
    probe.wait_for(lambda: not probe.node.count_subscribers("left/camera_info"))


def test_parameters_change_while_it_runs(probe, camera, frame, set_parameters):
    tf, static = probe.collect(TFMessage, "/tf"), probe.collect(TFMessage, "/tf_static", LATCHED)
    assert set_parameters(tf_prefix="operator_", tf_all_joints=True, view_frame="view").successful
    assert not set_parameters(min_score=2).successful
    assert not set_parameters(threads=3).successful
    probe.wait_for(lambda: tf and static, each=lambda: once(camera, frame))
    assert len(tf[-1].transforms) % 21 == 0
    assert tf[-1].transforms[0].child_frame_id.startswith("operator_")
    (view,) = static[-1].transforms
    assert (view.header.frame_id, view.child_frame_id) == ("left_optical", "view")


def test_a_misspelt_parameter_is_reported(node, camera):
    assert "'smoothng' is ignored; the nearest is 'smoothing'" in node.log


def test_silence_is_explained_with_topics_and_qos(node, probe, frame):
    Camera(probe, BEST_EFFORT).send(image_messages(frame.images[:1], new_epoch()))
    probe.node.create_publisher(Image, "/elsewhere/image_raw", 1)
    status = wait_for_status(probe, "/rig/left/image (QoS best effort; publishers: 1)")
    assert status.level == DiagnosticStatus.WARN
    assert re.search(r"/rig/right/image \(QoS [a-z ]+; publishers: none\)", status.message)
    assert "Image topics in sight: /elsewhere/image_raw, /rig/left/image." in status.message
    probe.wait_for(lambda: "/elsewhere/image_raw" in node.log)


def test_stamps_that_do_not_pair_are_explained(probe, camera, frame):
    def skewed(stamp_ns):
        late = image_messages(frame.images, stamp_ns + 500 * NANOSECONDS)
        return [image_messages(frame.images, stamp_ns)[0], late[1]]

    wait_for_status(probe, "the stamps do not pair", each=stream(camera, skewed))


def test_diagnostics_give_the_figures(probe, camera, frame):
    send = stream(camera, lambda stamp_ns: pair_messages(frame, stamp_ns))
    figures = {each.key: each.value for each in wait_for_status(probe, "tracking", send).values}
    assert float(figures["latency_ms"]) > 0
    assert figures.keys() >= {"rate_hz", "dropped_frames", "left_right_skew_ms", "calibration"}


def test_swapped_eyes_are_an_error_and_give_no_stereo_hands(probe, camera, frame):
    swapped = replace(frame, images=frame.images[::-1])
    send = stream(camera, lambda stamp_ns: pair_messages(swapped, stamp_ns))
    camera.results.clear()
    assert wait_for_status(probe, "swapped", send).level == DiagnosticStatus.ERROR
    assert all(hand.depth_source != Hand.STEREO for r in camera.results for hand in r.hands)


@pytest.mark.parametrize("jump", [-500, 500])
def test_the_frame_after_a_jump_in_time_is_tracked(camera, frame, clean, jump):
    stamp_ns = stamp_to_ns(camera.results[-1].header.stamp) + jump * NANOSECONDS
    assert distance(joints(camera.exchange(pair_messages(frame, stamp_ns), stamp_ns)), clean) < SAME


@pytest.mark.parametrize("kept_bytes", [0, 1000], ids=["empty", "cut short"])
def test_the_frame_after_a_broken_image_is_tracked(probe, camera, frame, clean, kept_bytes):
    messages = image_messages(frame.images, new_epoch())
    messages[0][1].data = messages[0][1].data[:kept_bytes]
    camera.send(messages)
    assert "/rig/left/image" in wait_for_status(probe, f"bytes, got {kept_bytes}").message
    assert distance(joints(once(camera, frame)), clean) < SAME


def test_a_camera_that_restarts_with_another_qos_and_size_is_tracked(camera, frame, clean):
    camera.unplug()
    camera.qos = BEST_EFFORT
    larger = [cv2.resize(image, None, fx=1.5, fy=1.5) for image in frame.images]
    result = camera.connect(lambda stamp_ns: pair_messages(replace(frame, images=larger), stamp_ns))
    assert distance(joints(result), clean) < 0.015


def test_the_left_eye_goes_on_alone_until_the_right_is_back(camera, frame):
    start = new_epoch()
    stamps = [start + index * PERIOD_NS for index in range(30)]
    for stamp_ns in stamps[:6]:
        camera.exchange(pair_messages(frame, stamp_ns), stamp_ns)
    lost = stamps[6:]
    for stamp_ns in lost[:-1]:
        camera.send([("left/image", image_message(frame.images[0], "mono8", stamp_ns))])
        camera.probe.spin(0.03)
    alone = camera.exchange(image_messages(frame.images[:1], lost[-1]), lost[-1])
    assert alone.hands[0].depth_source == Hand.HAND_SIZE

    send = stream(camera, lambda stamp_ns: pair_messages(frame, stamp_ns))
    camera.probe.wait_for(
        lambda: any(hand.depth_source == Hand.STEREO for hand in camera.results[-1].hands),
        each=send,
    )
