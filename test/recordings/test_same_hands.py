"""Whatever form a camera sends its images in, the tracker finds the hands of the clean ones."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import yaml
from drivers import BAYER, DRIVERS, grey, image_message, info_message

from hand_pose_ros.geometry import DepthSource
from hand_pose_ros.geometry.calibration import camera_infos
from hand_pose_ros.recordings import open_recording
from hand_pose_ros.recordings.camera_settings import CameraSettings
from hand_pose_ros.recordings.feed import CameraFeed
from hand_pose_ros.resources import CONFIG
from hand_pose_ros.tracking import HandTracker, TrackerSettings

TOPICS = ("/left/image_raw", "/right/image_raw")
EXACT, LOSSY = 1e-6, 0.004
"""Mean metres between the joints, at half a metre or more."""


@pytest.fixture(scope="module")
def clean(shared):
    with open_recording(shared / "recordings" / "stb-pair") as recording:
        return next(iter(recording))


@pytest.fixture(scope="module")
def tracker(clean):
    return HandTracker(clean.rig, TrackerSettings(threads=1, max_hands=1))


@pytest.fixture
def compare(tracker):
    def hand_in(frame):
        tracker.reset(frame.rig)
        for step in range(3):
            hands = tracker.update(frame.images, step / 30)
        (hand,) = hands
        return hand

    def check(frame, reference, tolerance):
        hand, expected = hand_in(frame), hand_in(reference)
        source = DepthSource.STEREO if reference.rig.is_stereo else DepthSource.HAND_SIZE
        assert (hand.side, hand.depth_source) == (expected.side, source)
        distance = np.linalg.norm(hand.joints - expected.joints, axis=1).mean()
        assert distance <= tolerance

    return check


def in_grey(frame):
    return replace(frame, images=tuple(map(grey, frame.images)))


def through_feed(messages, infos, **settings):
    feed = CameraFeed(CameraSettings(**settings), TOPICS)
    for eye, (message, info) in enumerate(zip(messages, infos, strict=True)):
        feed.add_info(eye, info_message(info))
        shots = feed.add_image(eye, message)
    return shots[0].decode()


@pytest.mark.parametrize(
    ("encoding", "options", "tolerance"),
    [
        *[(name, {}, EXACT) for name in ("mono8", "bgr8", "rgb8", "bgra8", "rgba8", "png")],
        *[(name, {}, LOSSY) for name in ("yuv422", "yuv422_yuy2", "nv12", "jpeg")],
        *[(f"{pattern}8", {}, LOSSY) for pattern in BAYER],
        ("bayer_rggb16", {"bits": 12}, LOSSY),
        ("mono16", {"bits": 10}, EXACT),
        ("mono16", {"big_endian": True}, EXACT),
        ("mono8", {"padding": 13}, EXACT),
        ("bgr8", {"padding": 13}, EXACT),
    ],
)
def test_each_encoding_gives_the_same_hand(encoding, options, tolerance, clean, compare):
    messages = [image_message(image, encoding, **options) for image in clean.images]
    frame = through_feed(messages, camera_infos(clean.rig))
    compare(frame, in_grey(clean) if encoding.startswith("mono") else clean, tolerance)


def test_mirrored_images_give_the_same_hand(clean, compare):
    messages = [image_message(cv2.flip(image, 1), "bgr8") for image in clean.images]
    compare(through_feed(messages, camera_infos(clean.rig), mirrored=True), clean, EXACT)


def test_a_region_of_interest_gives_the_same_hand(clean, compare):
    messages = [image_message(image[10:, 20:], "bgr8") for image in clean.images]
    infos = [replace(info, roi=(20, 10, 620, 470)) for info in camera_infos(clean.rig)]
    compare(through_feed(messages, infos), clean, LOSSY)


def test_every_preset_has_a_driver():
    assert {path.stem for path in CONFIG.glob("cameras/*.yaml")} == set(DRIVERS)


@pytest.mark.parametrize("name", DRIVERS)
def test_each_preset_gives_the_same_hand(name, clean, compare, tmp_path):
    published = DRIVERS[name](clean.images, clean.rig, 0, tmp_path)
    preset = yaml.safe_load((CONFIG / "cameras" / f"{name}.yaml").read_text())
    settings = CameraSettings(**preset["/**"]["ros__parameters"] | published.parameters)
    topics = ["/" + t.lstrip("/") for t in (settings.left_topic, settings.right_topic) if t]
    feed, shots = CameraFeed(settings, topics), []
    for topic, message in published.messages:
        if topic in feed.topics:
            shots += feed.add_image(feed.topics.index(topic), message)
        elif topic in feed.info_topics:
            shots += feed.add_info(feed.info_topics.index(topic), message)
    frame = shots[0].decode()

    reference = in_grey(clean) if frame.images[0].ndim == 2 else clean
    if name == "usb_cam":
        reference = replace(clean, images=clean.images[:1], rig=clean.rig.left_only())
    compare(frame, reference, LOSSY if name in {"usb_cam", "oak_d"} else EXACT)
