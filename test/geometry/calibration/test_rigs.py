from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from drivers import info_message, with_tx
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from stereo_pair import POINTS, R, T, assert_sees_the_points, infos, raw_pixels, triangulated

from hand_pose_ros.errors import CalibrationError
from hand_pose_ros.geometry import Camera, Lens, Rig
from hand_pose_ros.geometry.calibration import (
    CameraInfo,
    Placement,
    camera_infos,
    rectified_by_name,
    rig_from_infos,
)
from hand_pose_ros.geometry.calibration.info import IDENTITY, flat

LEFT, RIGHT = infos()
TX = RIGHT.p[3]
TRUE_PLACE = Placement(flat(-R.T @ T), flat(R.T))
NO_P = (0.0,) * 12
IDEAL = camera_infos(Rig.assumed(640, 480))[0]
PINHOLE = camera_infos(Rig.mono(Camera(width=640, height=480, fx=500, fy=500, cx=320, cy=240)))[0]


def raw_rig(*cameras, **options):
    return rig_from_infos(cameras, rectified=False, **options)


@pytest.mark.parametrize("shift", [T, np.array([0.004, -0.08, 0]), np.array([0.004, 0.08, 0])])
def test_a_pair_side_by_side_or_stacked_gives_points_in_the_frame_of_its_left_image(shift):
    pair, pixels = infos(shift), raw_pixels(shift)
    assert_sees_the_points(raw_rig(*pair), pixels)

    def rectify(info, raw):
        k, r, p = np.reshape(info.k, (3, 3)), np.reshape(info.r, (3, 3)), np.reshape(info.p, (3, 4))
        return cv2.undistortPoints(raw[:, None], k, np.array(info.d), R=r, P=p).reshape(-1, 2)

    points = triangulated(rig_from_infos(pair, rectified=True), list(map(rectify, pair, pixels)))
    np.testing.assert_allclose(points, POINTS @ np.reshape(pair[0].r, (3, 3)).T, atol=1e-4)


@pytest.mark.parametrize(("left", "right"), [(0, -TX), (TX, 0), (-TX, 0), (-TX / 2, TX / 2)])
def test_tx_may_be_on_either_camera_and_of_either_sign(left, right):
    assert_sees_the_points(raw_rig(with_tx(LEFT, left), with_tx(RIGHT, right)))


def test_tf_places_cameras_that_were_calibrated_one_by_one():
    singles = (replace(info, r=(0.0,) * 9, p=NO_P) for info in (LEFT, RIGHT))
    assert_sees_the_points(raw_rig(*singles, right_pose=TRUE_PLACE))


def test_a_nominal_tf_gives_its_length_and_leaves_the_calibrated_rotations():
    nominal = Placement(flat(np.reshape(LEFT.r, (3, 3)).T @ [0.999, 0.0447, 0] * np.linalg.norm(T)))
    rig = raw_rig(LEFT, with_tx(RIGHT, 0), right_pose=nominal)
    assert_sees_the_points(rig)


def test_tx_counts_before_tf():
    assert_sees_the_points(raw_rig(LEFT, RIGHT, right_pose=Placement((0.3, 0, 0))))


@pytest.mark.parametrize(
    ("tx", "cause"),
    [(0, "no baseline"), (TX * 1000, r"millimetres.*0\.08"), (-0.08, "-fx times the baseline")],
)
def test_an_unusable_baseline_is_refused_until_one_is_given(tx, cause):
    with pytest.raises(CalibrationError, match=cause):
        raw_rig(LEFT, with_tx(RIGHT, tx))
    assert_sees_the_points(raw_rig(LEFT, with_tx(RIGHT, tx), baseline=np.linalg.norm(T)))


@pytest.mark.parametrize(
    ("changes", "size", "offset", "scale"),
    [
        ({}, (320, 240), (0, 0), (0.5, 0.5)),
        ({}, (1280, 960), (0, 0), (2, 2)),
        ({"binning": (2, 2)}, (320, 240), (0, 0), (0.5, 0.5)),
        ({"binning": (1, 2)}, (640, 240), (0, 0), (1, 0.5)),
        ({"binning": (1, 1), "roi": (0, 0, 640, 480)}, (640, 480), (0, 0), (1, 1)),
        ({"roi": (100, 40, 400, 400)}, (400, 400), (100, 40), (1, 1)),
        ({"roi": (100, 40, 400, 400), "binning": (2, 2)}, (200, 200), (100, 40), (0.5, 0.5)),
        ({"width": 0, "height": 0}, (640, 480), (0, 0), (1, 1)),
    ],
)
def test_resizing_binning_and_a_region_of_interest_keep_the_points(changes, size, offset, scale):
    rig = raw_rig(replace(LEFT, **changes), replace(RIGHT, **changes), image_sizes=[size, size])
    assert_sees_the_points(rig, [(pixels - offset + 0.5) * scale - 0.5 for pixels in raw_pixels()])
    assert (rig.eyes[1].camera.width, rig.eyes[1].camera.height) == size


@pytest.mark.parametrize(
    ("changes", "size", "cause"),
    [
        ({}, (1280, 720), "is for 640x480 images, got 1280x720"),
        ({"roi": (80, 60, 480, 360)}, (640, 480), "is for 480x360 images"),
        ({"roi": (400, 0, 400, 400)}, (400, 400), "region of interest"),
        ({"width": 0, "height": 0}, (1280, 960), "image size is missing"),
        ({"width": 160, "height": 120}, None, "another size"),
        ({"k": flat(np.reshape(RIGHT.k, (3, 3)).T)}, None, "transposed"),
        ({"k": (3.6, 0, 316, 0, 3.6, 243, 0, 0, 1)}, None, "must be in pixels"),
        ({"k": (515, 30, 316, 0, 514, 243, 0, 0, 1)}, None, "K must start"),
        ({"k": (0.0,) * 9, "p": NO_P}, None, "right camera: it is not calibrated"),
        ({"k": (0.0,) * 9}, None, "need K"),
        ({"d": (np.nan,) * 5}, None, "D must hold finite"),
        ({"d": (0.01,) * 14}, None, "takes 8"),
        ({"distortion_model": "double_sphere"}, None, "double_sphere"),
        ({"r": (1.0,) * 9}, None, "R must be a rotation"),
    ],
)
def test_an_unusable_camera_is_refused_with_the_cause(changes, size, cause):
    with pytest.raises(CalibrationError, match=cause):
        raw_rig(LEFT, replace(RIGHT, **changes), image_sizes=[(640, 480), size])


def test_one_camera_without_a_calibration_of_its_own_gets_an_assumed_lens():
    sample = replace(LEFT, k=(438.783367, 0, 305.593336, 0, 437.302876, 243.738352, 0, 0, 1))
    for info in (CameraInfo(), IDEAL, sample):
        camera = rig_from_infos([info], image_sizes=[(1280, 720)], rectified=None).eyes[0].camera
        assert camera == Camera.assumed(1280, 720)


def test_a_zero_p_serves_raw_images_and_rectified_ones_only_without_distortion():
    assert raw_rig(replace(LEFT, p=NO_P)).eyes[0].camera == raw_rig(LEFT).eyes[0].camera
    assert rig_from_infos([replace(PINHOLE, p=NO_P)], rectified=True).eyes[0].camera.fx == 500
    with pytest.raises(CalibrationError, match="need the projection matrix"):
        rig_from_infos([replace(LEFT, p=NO_P)], rectified=True)


@pytest.mark.parametrize("changes", [{"d": LEFT.d}, {"r": LEFT.r}, {"p": LEFT.p}])
def test_raw_or_rectified_must_be_said_only_where_it_moves_a_pixel(changes):
    assert rig_from_infos([PINHOLE], rectified=None).eyes[0].camera.fx == 500
    with pytest.raises(CalibrationError, match="set `rectified`"):
        rig_from_infos([replace(PINHOLE, **changes)], rectified=None)


@pytest.mark.parametrize(
    ("topic", "rectified"),
    [
        ("/camera/infra1/image_rect_raw", True),
        ("/zed/left/color/rect/image/compressed", True),
        ("/zed/left/color/raw/image", False),
        ("/rect_rig/left/image_raw", False),
        ("/left/image_unrectified", False),
        ("/direct/drawer/image", None),
        ("left/image", None),
    ],
)
def test_a_topic_goes_by_the_words_of_its_name(topic, rectified):
    assert rectified_by_name(topic) is rectified


def test_ros_1_and_ros_2_messages_give_the_same_info():
    info = replace(LEFT, binning=(2, 1), roi=(1, 2, 30, 40))
    message = info_message(info)
    old = {name.upper() if len(name) == 1 else name: value for name, value in vars(message).items()}
    assert (
        CameraInfo.from_message(message) == CameraInfo.from_message(SimpleNamespace(**old)) == info
    )


@given(
    st.tuples(*[st.floats(-0.5, 0.5)] * 3),
    st.floats(0, 2 * np.pi),
    st.floats(-0.5, 0.5),
    st.sampled_from([Lens(), Lens("equidistant", (0.1, 0.01, 0, 0)), Lens("plumb_bob", (-0.1,))]),
)
def test_any_rig_comes_back_from_its_infos(turn, bearing, forward, lens):
    camera = Camera(width=640, height=480, fx=400, fy=410, cx=300, cy=250, lens=lens)
    origin = 0.1 * np.array([np.cos(bearing), np.sin(bearing), forward])
    left_from_right = Rotation.from_rotvec(turn).as_matrix()
    rig = Rig.stereo(camera, camera, right_origin=origin, left_from_right=left_from_right)
    for eye, again in zip(rig.eyes, raw_rig(*camera_infos(rig)).eyes, strict=True):
        np.testing.assert_allclose(again.project(POINTS), eye.project(POINTS), atol=1e-6)


@given(
    st.lists(st.tuples(st.sampled_from("dkrp"), st.integers(0, 11), st.floats()), max_size=3),
    st.tuples(*[st.sampled_from([0, 1, 2, 480, 640, 2**32 - 1])] * 4),
    st.sampled_from([None, True, False]),
    st.booleans(),
)
@pytest.mark.filterwarnings("error")
def test_any_info_gives_a_rig_or_a_clear_error(edits, integers, rectified, resize):
    info = replace(RIGHT, r=IDENTITY)
    if resize:
        info = replace(info, width=integers[0], height=integers[1], binning=integers[2:])
    for name, index, value in edits:
        values = list(getattr(info, name))
        values[index % len(values)] = value
        info = replace(info, **{name: tuple(values)})
    for cameras in ([info], [LEFT, info]):
        try:
            rig = rig_from_infos(cameras, rectified=rectified)
        except CalibrationError:
            continue
        assert np.isfinite(rig.eyes[-1].rays(np.array([1.0, 2.0])) + rig.baseline).all()
