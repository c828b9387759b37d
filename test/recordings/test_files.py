import struct

import cv2
import numpy as np
import pytest

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import Camera, Rig
from hand_pose_ros.geometry.calibration import write_calibration
from hand_pose_ros.recordings import ReadOptions, open_recording
from hand_pose_ros.recordings.video import VideoWriter

CAMERA = Camera(width=64, height=48, fx=60, fy=60, cx=31.5, cy=23.5)
RIG = Rig.stereo(CAMERA, CAMERA, right_origin=np.array([0.06, 0, 0]), left_from_right=np.eye(3))


def save(path, value=0, shape=(48, 64)):
    path.parent.mkdir(exist_ok=True)
    cv2.imwrite(path, np.full(shape, value, np.uint8))


def save_video(path, count, rate=30.0):
    with VideoWriter(path, rate) as writer:
        for _ in range(count):
            writer.write(np.zeros((48, 64), np.uint8))


@pytest.fixture
def folder(tmp_path):
    for index in range(3):
        save(tmp_path / "left" / f"{index}.png", index)
        save(tmp_path / "right" / f"{index}.png", 100 + index)
    write_calibration(RIG, tmp_path)
    return tmp_path


def test_a_folder_gives_pairs_at_30_hz_with_one_rig_as_often_as_asked(folder):
    with open_recording(folder) as recording:
        frames = list(recording)
        assert len(list(recording)) == recording.frame_count == 3
    assert [frame.stamp_ns for frame in frames] == [0, 33_333_333, 66_666_667]
    assert [image[0, 0] for image in frames[2].images] == [2, 102]
    assert all(frame.rig is recording.rig for frame in frames)
    assert recording.rig.baseline == pytest.approx(0.06)


def test_mono_needs_nothing_of_the_right_eye(folder):
    (folder / "right.yaml").unlink()
    with pytest.raises(InputError, match=r"right\.yaml is missing.*--mono"):
        open_recording(folder)
    frame = next(iter(open_recording(folder, ReadOptions(mono=True))))
    assert len(frame.images) == 1
    assert frame.rig.eyes[0].camera.fx == 60


def test_a_missing_image_is_refused_as_it_would_put_the_eyes_out_of_step(folder):
    (folder / "right" / "1.png").unlink()
    with pytest.raises(InputError, match=r"has 3 images and .* has 2"):
        open_recording(folder)


@pytest.mark.parametrize(
    "names",
    [("f2.png", "F9.PNG", "f10.png"), ("9.99.png", "10.25.png", "10.5.png")],
    ids=["numbered", "timed"],
)
def test_images_come_in_natural_order_without_other_files(tmp_path, names):
    for value, name in enumerate(names):
        save(tmp_path / name, value)
    for litter in ("._f2.png", "Thumbs.db"):
        (tmp_path / litter).write_text("x")
    assert [frame.images[0][0, 0] for frame in open_recording(tmp_path)] == [0, 1, 2]


def test_photos_of_differing_sizes_each_get_an_assumed_lens(tmp_path):
    save(tmp_path / "a.jpg", shape=(30, 40, 3))
    save(tmp_path / "b.png", shape=(50, 20, 4))
    frames = list(open_recording(tmp_path))
    cameras = [frame.rig.eyes[0].camera for frame in frames]
    assert [frame.images[0].shape for frame in frames] == [(30, 40, 3), (50, 20, 3)]
    assert [(c.width, c.height, c.calibrated) for c in cameras] == [
        (40, 30, False),
        (20, 50, False),
    ]


def test_a_photo_is_turned_as_its_exif_data_says(tmp_path):
    image = np.zeros((32, 64), np.uint8)
    image[:16, :16] = 255
    jpeg = cv2.imencode(".jpg", image)[1].tobytes()
    turn_clockwise = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, 6, 0, 0)
    segment = b"\xff\xe1" + struct.pack(">H", len(turn_clockwise) + 2) + turn_clockwise
    (tmp_path / "photo.jpg").write_bytes(jpeg[:2] + segment + jpeg[2:])
    (frame,) = open_recording(tmp_path / "photo.jpg")
    assert frame.images[0].shape == (64, 32)
    assert frame.images[0][4, -4] > 200


def test_videos_of_unequal_length_end_with_the_shorter_and_say_so(tmp_path, caplog):
    write_calibration(RIG, tmp_path)
    save_video(tmp_path / "left.mp4", 4, rate=60)
    save_video(tmp_path / "right.mp4", 3, rate=60)
    recording = open_recording(tmp_path)
    assert (len(list(recording)), recording.rate) == (3, 60)
    assert "right.mp4 ends after 3 frames" in caplog.text


def test_videos_of_unequal_rate_are_refused(tmp_path):
    write_calibration(RIG, tmp_path)
    save_video(tmp_path / "left.mp4", 2, rate=30)
    save_video(tmp_path / "right.mp4", 2, rate=25)
    with pytest.raises(InputError, match=r"30 Hz .* 25 Hz"):
        open_recording(tmp_path)


def test_unusable_inputs_are_named(tmp_path):
    with pytest.raises(InputError, match="absent does not exist"):
        open_recording(tmp_path / "absent")
    with pytest.raises(InputError, match="holds no images"):
        open_recording(tmp_path)
    (tmp_path / "empty.png").touch()
    with pytest.raises(InputError, match=r"cannot decode .*empty\.png"):
        list(open_recording(tmp_path))


def test_a_cameras_number_is_read_until_the_camera_stops(tmp_path, monkeypatch):
    save_video(tmp_path / "camera.mp4", 2)
    capture = cv2.VideoCapture
    devices = {3: str(tmp_path / "camera.mp4"), 4: str(tmp_path / "absent.mp4")}
    monkeypatch.setattr(cv2, "VideoCapture", lambda number: capture(devices[number]))
    with open_recording("3") as camera:
        frames = iter(camera)
        first, second = next(frames), next(frames)
        assert first.stamp_ns < second.stamp_ns
        assert camera.frame_count is None
        with pytest.raises(InputError, match="camera 3 stopped after 2 frames"):
            next(frames)
    with pytest.raises(InputError, match="cannot open camera 4"):
        open_recording(4)
