import io
import struct
import zlib
from array import array
from dataclasses import replace

import cv2
import numpy as np
import PIL.Image
import pytest
from drivers import BAYER, grey, image_message, raw_message
from hypothesis import given, settings
from hypothesis import strategies as st
from rosbags.image.image import ENCODINGMAP

from hand_pose_ros.errors import InputError
from hand_pose_ros.recordings.images import decode_file_bytes, decode_image, eight_bits

ROWS, COLUMNS = np.mgrid[:48, :64]
PICTURE = np.dstack([30 + COLUMNS, 100 + ROWS * 2, 230 - COLUMNS - ROWS]).astype(np.uint8)
EXACT = ["bgr8", "rgb8", "bgra8", "rgba8", "bgr16", "rgb16", "bgra16", "rgba16", "8UC3", "png"]
LOSSY = ["yuv422", "yuv422_yuy2", "uyvy", "yuyv", "nv12", "nv21", "jpeg"]
LOSSY += [f"{pattern}{bits}" for pattern in BAYER for bits in (8, 16)]


def compressed(data):
    return replace(image_message(PICTURE, "png"), data=np.frombuffer(data, np.uint8))


@pytest.mark.parametrize("layout", [{}, {"padding": 5}, {"padding": 64, "big_endian": True}])
def test_every_encoding_gives_the_picture(layout):
    for encoding in EXACT + LOSSY:
        image = decode_image(image_message(PICTURE, encoding, **layout))
        assert (image.dtype, image.shape) == (np.uint8, PICTURE.shape)
        assert cv2.absdiff(image, PICTURE).max() <= (5 if encoding in LOSSY else 0), encoding
    for encoding in ("mono8", "mono16", "8UC1", "png16"):
        image = decode_image(image_message(PICTURE, encoding, **layout))
        np.testing.assert_array_equal(image, grey(PICTURE), strict=True)


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("encoding", ["mono16", "png16"])
def test_sixteen_bit_images_need_not_use_all_their_bits(encoding, bits):
    image = decode_image(image_message(PICTURE, encoding, bits=bits))
    np.testing.assert_array_equal(image, grey(PICTURE))


def test_a_glint_in_one_eye_scales_both_alike():
    left = np.full((4, 4), 800, np.uint16)
    right = left.copy()
    right[0, 0] = 4095
    assert [image[1, 1] for image in eight_bits([left, right])] == [50, 50]


@pytest.mark.parametrize("encoding", ["mono8", "bgr8"])
@pytest.mark.parametrize("padding", [0, 7])
def test_grey_and_bgr_are_not_copied(encoding, padding):
    message = image_message(PICTURE, encoding, padding=padding)
    as_in_rclpy = replace(message, data=array("B", message.data.tobytes()))
    for each in (message, as_in_rclpy):
        assert np.shares_memory(decode_image(each), np.frombuffer(each.data, np.uint8))


@pytest.mark.parametrize("step", [0, 64])
def test_a_wrong_step_is_harmless_where_the_length_leaves_no_doubt(step):
    message = replace(image_message(PICTURE, "bgr8"), step=step)
    np.testing.assert_array_equal(decode_image(message), PICTURE)


def test_exif_turns_a_photo_but_not_a_calibrated_cameras_image():
    exif, file = PIL.Image.Exif(), io.BytesIO()
    exif[PIL.Image.ExifTags.Base.Orientation] = 6
    PIL.Image.fromarray(PICTURE).save(file, "JPEG", exif=exif)
    assert decode_file_bytes(file.getvalue()).shape == (64, 48, 3)
    assert decode_image(compressed(file.getvalue())).shape == (48, 64, 3)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"encoding": "32FC1"}, "encoding must be one of mono8.*got '32FC1'"),
        ({"encoding": "mono8", "step": 64}, "needs 3072 bytes, got 9216"),
        ({"data": np.zeros(100, np.uint8)}, "needs 9216 bytes, got 100"),
        ({"width": 0, "height": 0}, "empty"),
        ({"width": 10_000, "height": 10_000}, "80,000,000 pixels.*got 10000x10000"),
    ],
)
def test_a_bad_image_is_refused_with_the_cause(changes, cause):
    with pytest.raises(InputError, match=cause):
        decode_image(replace(image_message(PICTURE, "bgr8"), **changes))


@pytest.mark.parametrize("encoding", ["jpeg", "png"])
def test_a_compressed_image_that_is_cut_short_or_empty_is_refused(encoding):
    data = image_message(PICTURE, encoding).data.tobytes()
    for length in (0, 10, len(data) * 9 // 10):
        with pytest.raises(InputError, match=r"empty|damaged"):
            decode_image(compressed(data[:length]))


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [10_000, 60_000])
def test_a_compressed_image_past_the_limit_is_refused_before_it_is_decoded(side, monkeypatch):
    png, jpeg = (bytearray(image_message(PICTURE, kind).data) for kind in ("png", "jpeg"))
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    struct.pack_into(">HH", jpeg, jpeg.index(b"\xff\xc0") + 5, side, side)
    monkeypatch.delattr(cv2, "imdecode")
    for data in (png, jpeg):
        with pytest.raises(InputError, match="80,000,000 pixels"):
            decode_image(compressed(data))


def test_two_8k_images_side_by_side_are_within_the_limit():
    message = raw_message(np.zeros((1, 2 * 8192), np.uint8), "mono8")
    message = replace(message, height=4320, data=np.zeros(4320 * 2 * 8192, np.uint8))
    assert decode_image(message).shape == (4320, 16384)


def check_decodes_or_refuses(message):
    try:
        image = decode_image(message)
    except InputError:
        return
    assert image.dtype == np.uint8
    assert image.shape[2:] in {(), (3,)}
    assert hasattr(message, "format") or image.shape[:2] == (message.height, message.width)


@settings(max_examples=400)
@given(
    st.sampled_from([*ENCODINGMAP, "", "64FC4"]),
    st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(0, 8), st.integers(-1, 2)),
    st.sampled_from([1, 1.5, 0.5]),
    st.booleans(),
)
def test_any_raw_image_decodes_or_is_refused(encoding, numbers, fill, big_endian):
    width, height, pixel_bytes, padding = numbers
    step = max(0, width * pixel_bytes + padding)
    data = np.arange(int(step * int(height * fill))).astype(np.uint8)
    fields = {"width": width, "height": height, "step": step, "is_bigendian": big_endian}
    message = replace(image_message(PICTURE, "mono8"), encoding=encoding, data=data, **fields)
    check_decodes_or_refuses(message)


@settings(max_examples=200)
@given(
    st.sampled_from(["jpeg", "png", "png16"]),
    st.lists(st.tuples(st.integers(0, 900), st.integers(0, 255)), min_size=1, max_size=4),
)
def test_any_damaged_compressed_image_decodes_or_is_refused(encoding, edits):
    message = image_message(PICTURE, encoding)
    for position, value in edits:
        message.data[position % message.data.size] = value
    check_decodes_or_refuses(message)
