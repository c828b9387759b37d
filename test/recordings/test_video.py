from fractions import Fraction

import av
import numpy as np
import pytest

from hand_pose_ros.errors import InputError
from hand_pose_ros.recordings.video import VideoReader, VideoWriter


def write(path, images, rate=30.0):
    with VideoWriter(path, rate) as writer:
        for image in images:
            writer.write(image)
    return VideoReader(path)


def test_colours_rate_and_stamps_survive(tmp_path):
    colours = [(200, 30, 30), (30, 200, 30), (30, 30, 200)]
    images = [np.full((48, 64, 3), colour, np.uint8) for colour in colours]
    video = write(tmp_path / "take 12:30.mp4", images, rate=25.0)
    stamps, images = zip(*video, strict=True)
    assert (video.rate, video.count, stamps) == (25.0, 3, (0, 40_000_000, 80_000_000))
    np.testing.assert_allclose([image[24, 32] for image in images], colours, atol=5)


def test_odd_grey_and_differing_images_are_fitted_into_the_first_ones_size(tmp_path):
    images = [np.full((47, 63), 200, np.uint8), np.full((400, 100, 3), 200, np.uint8)]
    (_, first), (_, second) = write(tmp_path / "a.mp4", images)
    assert first.shape == second.shape == (48, 64, 3)
    assert second[24, 32, 0] > 180
    assert second[24, 5, 0] < 20


def test_a_phones_video_is_turned_upright_and_keeps_its_uneven_times(tmp_path):
    image = np.zeros((48, 64, 3), np.uint8)
    image[:16, :16] = 255
    with av.open(tmp_path / "phone.mp4", "w") as container:
        stream = container.add_stream("libx264", rate=1000, width=64, height=48)
        stream.set_display_rotation(-90)
        for milliseconds in (0, 33, 100):
            frame = av.VideoFrame.from_ndarray(image, format="bgr24")
            frame.pts, frame.time_base = milliseconds, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    stamps, images = zip(*VideoReader(tmp_path / "phone.mp4"), strict=True)
    assert stamps == (0, 33_000_000, 100_000_000)
    assert images[0].shape == (64, 48, 3)
    assert images[0][4, -4, 0] > 200


def test_a_file_that_is_no_video_is_refused_by_name(tmp_path):
    (tmp_path / "a.mp4").write_text("hello")
    with pytest.raises(InputError, match=r"cannot read .*a\.mp4 as a video"):
        VideoReader(tmp_path / "a.mp4")
