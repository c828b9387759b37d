import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest
from drivers import image_message, info_message, raw_message, tf_message, with_tx

from hand_pose_ros.errors import CalibrationError, InputError
from hand_pose_ros.geometry import Camera, Rig
from hand_pose_ros.geometry.calibration import camera_infos, write_calibration
from hand_pose_ros.recordings.camera_settings import CameraSettings
from hand_pose_ros.recordings.feed import CameraFeed, info_topic

TOPICS = ("/left/image_raw", "/right/image_raw")
FRAMES = ("left_optical", "right_optical")
PERIOD = 33_333_333
IMAGES = tuple(np.random.default_rng(0).integers(0, 256, (2, 48, 64), np.uint8))


def rig_of(width, height, focal=60.0):
    camera = Camera(width=width, height=height, fx=focal, fy=focal, cx=width / 2, cy=height / 2)
    return Rig.stereo(
        camera, camera, right_origin=np.array([0.06, 0, 0]), left_from_right=np.eye(3)
    )


INFOS = camera_infos(rig_of(64, 48))
WITHOUT_TX = (INFOS[0], with_tx(INFOS[1], 0))


def feed_of(infos=INFOS, topics=TOPICS, **settings):
    feed = CameraFeed(CameraSettings(**settings), topics)
    send_infos(feed, infos)
    return feed


def send_infos(feed, infos):
    return [
        shot for eye, info in enumerate(infos) for shot in feed.add_info(eye, info_message(info))
    ]


def send(feed, ticks, images=IMAGES, *, eyes=(0, 1), frames=FRAMES, right_offset=0):
    return [
        shot
        for tick in ticks
        for eye in eyes
        for shot in feed.add_image(
            eye,
            image_message(images[eye], "mono8", tick * PERIOD + eye * right_offset, frames[eye]),
        )
    ]


@pytest.fixture
def files(tmp_path):
    write_calibration(rig_of(64, 48), tmp_path)
    return [tmp_path / "left.yaml", tmp_path / "right.yaml"]


def test_a_pair_gives_a_frame_with_the_left_stamp_and_frame_and_one_lasting_rig():
    feed = feed_of()
    first, second = send(feed, [1, 2], right_offset=2000, frames=("/left_optical", "other"))
    frame = first.decode(7)
    assert (frame.index, frame.stamp_ns, frame.frame_id) == (7, PERIOD, "left_optical")
    assert (first.skew_ns, frame.rig.baseline, feed.warning) == (2000, pytest.approx(0.06), None)
    np.testing.assert_array_equal(frame.images, IMAGES)
    send_infos(feed, INFOS)
    assert second.decode().rig is send(feed, [3])[0].decode().rig is frame.rig


def test_camera_info_is_the_sibling_of_an_image_topic():
    assert info_topic("/a/image_raw/compressed") == info_topic("/a/image") == "/a/camera_info"
    assert (info_topic("/image"), info_topic("image")) == ("/camera_info", "camera_info")


def test_images_that_come_before_their_camera_info_are_not_lost():
    feed = feed_of(())
    assert send(feed, range(5)) == []
    assert feed.is_holding
    assert (
        "no camera_info has come on /left/camera_info or /right/camera_info" in feed.waiting_for()
    )
    assert [shot.decode().stamp_ns // PERIOD for shot in send_infos(feed, INFOS)] == [0, 1, 2, 3, 4]


def test_a_pair_without_camera_info_is_refused_until_it_comes():
    feed = feed_of(INFOS[:1])
    with pytest.raises(CalibrationError, match="no camera_info has come on /right/camera_info"):
        send(feed, range(20))[-1].decode()
    assert "/right/camera_info" in feed.waiting_for()
    send_infos(feed, INFOS)
    assert send(feed, [20])[0].decode().rig.is_stereo


def test_one_camera_without_camera_info_gets_an_assumed_lens_until_it_comes():
    feed = feed_of((), TOPICS[:1])
    assert send(feed, [0], eyes=[0]) == []
    shots = feed.stop_waiting() + send(feed, [1], eyes=[0])
    assert [shot.decode().rig.eyes[0].camera.calibrated for shot in shots] == [False, False]
    assert "assuming a typical lens" in feed.warning
    send_infos(feed, INFOS[:1])
    assert send(feed, [2], eyes=[0])[0].decode().rig.eyes[0].camera.fx == 60
    assert feed.warning is None


def test_files_take_the_place_of_camera_info(files):
    feed = feed_of((), calibration=[f"file://{file}" for file in files])
    assert (feed.info_topics, feed.uses_transforms) == ((), False)
    assert send(feed, [0])[0].decode().rig.baseline == pytest.approx(0.06)
    with pytest.raises(CalibrationError, match="describes one camera"):
        feed_of((), calibration=str(files[0]))


def test_a_baseline_that_is_only_in_tf_is_waited_for():
    feed = feed_of(WITHOUT_TX)
    assert feed.uses_transforms
    assert send(feed, [0]) == []
    assert "TF does not join 'right_optical' to 'left_optical'" in feed.waiting_for()
    optical = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])
    (shot,) = feed.add_transforms(
        tf_message(
            ("link", "left_optical", (0, 0.02, 0), optical),
            ("link", "right_optical", (0, -0.03, 0), optical),
        )
    )
    np.testing.assert_allclose(shot.decode().rig.eyes[1].origin, [0.05, 0, 0], atol=1e-12)
    feed.add_transforms(tf_message(("world", "link", (1, 2, 3), optical)))
    assert send(feed, [1])[0].decode().rig is shot.decode().rig


def test_a_right_camera_that_names_the_left_frame_needs_its_own_named():
    feed = feed_of(WITHOUT_TX)
    feed.add_transforms(tf_message((*FRAMES, (0.05, 0, 0))))
    send(feed, [0], frames=FRAMES[:1] * 2)
    assert "right_frame" in feed.waiting_for()
    feed.settings = CameraSettings(right_frame=FRAMES[1])
    assert send(feed, [1], frames=FRAMES[:1] * 2)[-1].decode().rig.baseline == pytest.approx(0.05)


def test_tf_between_frames_that_are_not_optical_is_refused():
    feed = feed_of(WITHOUT_TX)
    feed.add_transforms(tf_message(("left", "right", (0, -0.05, 0))))
    with pytest.raises(CalibrationError, match="does not look like an optical frame"):
        send(feed, range(20), frames=("left", "right"))[0].decode()


@pytest.mark.parametrize(
    ("names", "rectified", "distorts"),
    [
        (("image_raw", "image_raw"), None, True),
        (("image_rect", "image_rect"), None, False),
        (("image_raw", "image_raw"), True, False),
        (("image", "image"), False, True),
        (("image", "image"), None, None),
        (("image_rect", "image_raw"), None, None),
    ],
)
def test_raw_or_rectified_goes_by_the_setting_then_the_name(names, rectified, distorts):
    infos = [replace(info, d=(-0.2, 0, 0, 0, 0)) for info in INFOS]
    topics = [f"/left/{names[0]}", f"/right/{names[1]}"]
    (shot,) = send(feed_of(infos, topics, rectified=rectified), [0])
    if distorts is None:
        with pytest.raises(CalibrationError, match="set `rectified`"):
            shot.decode()
    else:
        assert any(shot.decode().rig.eyes[0].camera.lens.coefficients) is distorts


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("layout", ["side_by_side", "interleaved"])
def test_a_packed_image_is_taken_apart(layout, mirrored, files):
    packed = np.hstack(IMAGES) if layout == "side_by_side" else np.dstack(IMAGES).reshape(48, -1)
    packed = packed[:, ::-1] if mirrored else packed
    settings = CameraSettings(layout=layout, mirrored=mirrored, calibration=files)
    for mono, expected in ((False, IMAGES), (True, IMAGES[:1])):
        (shot,) = send(CameraFeed(settings, TOPICS[:1], mono=mono), [0], [packed], eyes=[0])
        np.testing.assert_array_equal(shot.decode().images, expected)
        assert len(shot.decode().rig.eyes) == len(expected)


def test_a_packed_pair_needs_files_and_unmixed_eyes(files):
    with pytest.raises(CalibrationError, match="set `calibration`"):
        feed_of((), layout="side_by_side")
    with pytest.raises(InputError, match="set `layout`"):
        feed_of((), TOPICS[:1] * 2)
    feed = feed_of((), layout="interleaved", calibration=files)
    with pytest.raises(InputError, match="pixel_format"):
        feed.add_image(0, image_message(IMAGES[0], "rgb8"))[0].decode()


def test_the_left_eye_carries_on_alone_and_the_right_is_taken_back_at_once():
    feed = feed_of()
    rig = send(feed, range(10))[0].decode().rig
    alone = send(feed, range(10, 40), eyes=[0])
    assert [shot.stamp_ns // PERIOD for shot in alone] == list(range(24, 40))
    assert alone[0].decode().images[1] is None
    assert alone[0].decode().rig is rig
    assert "stopped on /right/image_raw" in feed.warning
    assert send(feed, [39], eyes=[1]) == []
    assert send(feed, [40])[0].decode().images[1] is not None
    assert feed.warning is None


def test_a_slow_right_camera_is_not_taken_for_a_stopped_one():
    feed = feed_of()
    shots = [s for t in range(120) for s in send(feed, [t], eyes=[0] if t % 12 else [0, 1])]
    assert [len(shot.messages) for shot in shots] == [2] * 10


def test_it_says_which_topic_is_silent():
    feed = feed_of()
    assert feed.waiting_for() == "no image has come on /left/image_raw or /right/image_raw"
    assert send(feed, range(40), eyes=[0]) == []
    assert feed.waiting_for() == "no image has come on /right/image_raw"
    send(feed, range(40, 50))
    assert feed.waiting_for() == "images have stopped on /left/image_raw and /right/image_raw"
    assert send(feed, range(50, 80), eyes=[1]) == []
    assert feed.waiting_for() == "images come on /right/image_raw, but not on /left/image_raw"


def test_it_says_by_how_much_stamps_fail_to_pair():
    feed = feed_of(sync_slop=0.005)
    assert send(feed, range(5), right_offset=-8_000_000) == []
    assert (
        "is 0.0080 s before one on /left/image_raw, and `sync_slop` is 0.005" in feed.waiting_for()
    )
    feed.settings = CameraSettings(sync_slop=0.01)
    assert len(send(feed, range(5, 10), right_offset=-8_000_000)) >= 5
    assert send(feed, range(10, 20), right_offset=10**12) == []
    assert "clocks differ" in feed.waiting_for()


@pytest.mark.parametrize("info_first", [True, False])
def test_a_change_of_resolution_gives_each_image_its_own_calibration(info_first):
    feed, larger = feed_of(), [np.zeros((96, 128), np.uint8)] * 2
    new_infos = camera_infos(rig_of(128, 96, focal=90))  # a wider view, not only more pixels
    shots = send(feed, [0]) + (send_infos(feed, new_infos) if info_first else [])
    shots += send(feed, [1]) + send(feed, [2], larger) + send_infos(feed, new_infos)
    assert [shot.decode().rig.eyes[1].camera.fx for shot in shots] == [60, 60, 90]


def test_images_that_are_resized_without_a_new_camera_info_flow_again_in_half_a_second():
    feed, larger = feed_of(), [np.zeros((96, 128), np.uint8)] * 2
    send(feed, [0])
    shots = send(feed, range(1, 18), larger)
    assert [shot.decode().rig.eyes[0].camera.fx for shot in shots] == [120] * 17
    assert len(send(feed, [18], larger)) == 1


@pytest.mark.parametrize(
    "bad",
    [
        replace(raw_message(IMAGES[0], "mono8", PERIOD), data=np.zeros(5, np.uint8)),
        replace(raw_message(IMAGES[0], "mono8", PERIOD), width=0, height=0, encoding=""),
        replace(raw_message(IMAGES[0], "mono8", PERIOD), width=4000),
        replace(image_message(IMAGES[0], "jpeg", PERIOD), data=np.zeros(0, np.uint8)),
    ],
)
def test_a_bad_image_costs_its_own_frame_only(bad):
    feed = feed_of()
    send(feed, [0])
    spoilt, good = send(feed, [1], eyes=[0]) + feed.add_image(1, bad) + send(feed, [2])
    with pytest.raises(InputError, match=r"^/right/image_raw: "):
        spoilt.decode()
    assert feed.waiting_for().startswith("/right/image_raw: ")
    np.testing.assert_array_equal(good.decode().images, IMAGES)


def test_bad_new_settings_leave_the_old_in_force(tmp_path):
    feed = feed_of()
    for changes in ({"calibration": tmp_path / "absent.yaml"}, {"layout": "interleaved"}):
        with pytest.raises(InputError):
            feed.settings = CameraSettings(mirrored=True, **changes)
    np.testing.assert_array_equal(send(feed, [0])[0].decode().images, IMAGES)


@pytest.mark.parametrize(("infos", "right_offset"), [(INFOS, 0), ((), 0), (INFOS, 10**12)])
def test_messages_do_not_pile_up(infos, right_offset):
    feed, kept = feed_of(infos), []
    for tick in range(200):
        for eye in (0, 1):
            message = image_message(IMAGES[eye], "mono8", tick * PERIOD + eye * right_offset)
            kept.append(weakref.ref(message))
            feed.add_image(eye, message)
    gc.collect()
    assert sum(reference() is not None for reference in kept) <= 60


def test_eyes_that_share_one_camera_info_topic_are_told_so():
    feed = feed_of(INFOS[:1], ("/cam/left_raw", "/cam/right_raw"))
    assert not send(feed, range(2))
    assert "both eyes' calibrations would come on /cam/camera_info" in feed.waiting_for()
