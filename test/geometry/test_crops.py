import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_pose_ros.geometry import Camera, Lens, Rig
from hand_pose_ros.geometry.crops import Crop, StereoCrops

LENSES = [
    Lens(),
    Lens("plumb_bob", (-0.25, 0.08, 0.002, -0.003, -0.01)),
    Lens("rational_polynomial", (0.5, -0.1, 0.001, 0.002, 0.01, 0.8, -0.05, 0.02)),
    Lens("equidistant", (-0.02, 0.01, -0.005, 0.001)),
]
ARRANGEMENTS = {
    "side by side": ([0.06, 0, 0], [0, 0, 0]),
    "stacked": ([0, 0.08, 0], [0, 0, 0]),
    "turned in": ([0.3, 0.05, 0.08], [0.05, -0.55, 0.3]),
}
CENTRE = np.array([0.08, -0.05, 0.5])


@pytest.fixture(params=LENSES, ids=lambda lens: f"{lens.model}{len(lens.coefficients)}")
def camera(request):
    return Camera(width=640, height=480, fx=420, fy=425, cx=322, cy=236, lens=request.param)


@pytest.fixture(params=ARRANGEMENTS)
def rig(request, camera):
    origin, turn = ARRANGEMENTS[request.param]
    rotation = Rotation.from_rotvec(turn).as_matrix()
    return Rig.stereo(camera, camera, right_origin=np.array(origin), left_from_right=rotation)


@pytest.fixture
def points():
    return CENTRE + np.random.default_rng(0).uniform(-0.08, 0.08, (50, 3))


def test_projection_agrees_with_opencv(camera, points):
    matrix = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1.0]])
    module = cv2.fisheye if camera.lens.model == "equidistant" else cv2
    coefficients = np.array(camera.lens.coefficients or [0.0] * 5)
    expected, _ = module.projectPoints(points[None], np.zeros(3), np.zeros(3), matrix, coefficients)
    assert np.allclose(camera.project(points), expected.reshape(-1, 2), atol=1e-6)


def test_rays_undo_projection_over_the_whole_image(camera):
    pixels = np.random.default_rng(1).uniform((0, 0), (639, 479), (500, 2))
    assert np.allclose(camera.project(camera.rays(pixels)), pixels, atol=0.01)


def test_points_past_the_fold_of_the_lens_do_not_land_on_the_image():
    lens = Lens("plumb_bob", (0.0, 1.4, 0.0, 0.0, -6.0))
    assert np.isnan(lens.distort(np.array([[0.8, 0, 1], [0, 0, -1]]))).all()


def test_triangulation_undoes_projection(rig, points):
    rays = [eye.rays(eye.project(points)) for eye in rig.eyes]
    assert np.allclose(rig.triangulate(*rays), points, atol=1e-5)


def test_stereo_crops_have_matching_rows_and_invertible_coordinates(rig, points):
    crops = StereoCrops.aimed(rig, centre=CENTRE, span=0.27, size=160)
    assert np.allclose(crops.left.project(points)[:, 1], crops.right.project(points)[:, 1])
    assert np.allclose(crops.decode(crops.encode(points)), points)
    assert np.allclose(crops.encode(CENTRE), (79.5, 79.5, 0))
    assert crops.encode(0.9 * CENTRE)[2] > 0


@pytest.mark.parametrize("size", [64, 224])
def test_a_spot_appears_in_the_crop_where_it_projects(rig, size):
    eye, spot = rig.eyes[1], np.array([0.1, -0.03, 0.52])
    columns, rows = np.meshgrid(np.arange(640), np.arange(480))
    u, v = eye.project(spot)
    image = (255 * np.exp(-((columns - u) ** 2 + (rows - v) ** 2) / 50)).round().astype(np.uint8)
    crop = Crop.aimed(
        eye, forward=CENTRE - eye.origin, up=np.array([1, -1, 0]), span=0.5, size=size
    )
    moments = cv2.moments(crop.sample(image))
    seen = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    assert np.allclose(seen, crop.project(spot), atol=0.1)
