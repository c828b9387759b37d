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
"""Mean metres between the joints."""


@pytest.fixture(scope="module")
def clean(pytestconfig):
    with open_recording(pytestconfig.rootpath / "demo") as recording:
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


@pytest.mark.parametrize("fault", ["swapped", "mirrored", "rows", "baseline"])
def test_a_fault_that_no_calibration_shows_is_not_taken_for_stereo(fault, clean, tracker):
    left, right = clean.images
    images = {
        "swapped": (right, left),
        "mirrored": (left[:, ::-1], right[:, ::-1]),
        "rows": (left, np.roll(right, 15, axis=0)),
    }.get(fault, clean.images)
    messages = [image_message(image, "bgr8") for image in images]
    baseline = 1.2 if fault == "baseline" else 0.0
    frame = through_feed(messages, camera_infos(clean.rig), baseline=baseline)
    tracker.reset(frame.rig)
    hands = [hand for step in range(5) for hand in tracker.update(frame.images, step / 30)]
    assert DepthSource.STEREO not in {hand.depth_source for hand in hands}
    assert not tracker.health.ok


def test_tracking_is_back_within_a_second_of_each_fault(clean, tracker):
    infos, period = camera_infos(clean.rig), 100_000_000
    larger = [
        cv2.resize(image, (800, 600), interpolation=cv2.INTER_CUBIC) for image in clean.images
    ]
    feed, rig = CameraFeed(CameraSettings(), TOPICS), None
    for eye, info in enumerate(infos):
        feed.add_info(eye, info_message(info))

    def sources_after(start_ns, images, count):
        nonlocal rig
        for step in range(count):
            for eye, image in enumerate(images):
                for shot in feed.add_image(
                    eye, image_message(image, "bgr8", start_ns + step * period)
                ):
                    frame = shot.decode()
                    if frame.rig is not rig:
                        tracker.reset(rig := frame.rig)
                    hands = tracker.update(frame.images, frame.stamp)
        return [hand.depth_source for hand in hands]

    assert sources_after(100 * period, clean.images, 3) == [DepthSource.STEREO]
    assert sources_after(103 * period, clean.images[:1], 8) == [DepthSource.HAND_SIZE]
    assert sources_after(111 * period, clean.images, 8) == [DepthSource.STEREO]
    assert sources_after(0, clean.images, 3) == [DepthSource.STEREO]
    assert sources_after(10**15, clean.images, 3) == [DepthSource.STEREO]
    assert sources_after(10**15 + 3 * period, larger, 8) == [DepthSource.STEREO]
