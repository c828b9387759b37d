import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_pose_ros.recordings.transforms import TransformError, TransformTree

SECOND = 10**9
STILL = (0, 0, 0, 1)


def about_z(degrees):
    return Rotation.from_euler("z", degrees, degrees=True).as_quat()


@pytest.fixture
def tree():
    tree = TransformTree()
    tree.add("world", "camera", (0, 0, 1), about_z(90), stamp_ns=None)
    tree.add("/world", "hand", (2, 0, 0), -about_z(80), stamp_ns=3 * SECOND)
    tree.add("world", "hand", (0, 0, 0), STILL, stamp_ns=SECOND)
    return tree


def test_a_lookup_interpolates_the_short_way_and_crosses_branches(tree):
    camera_from_hand = tree.lookup("camera", "hand", 3 * SECOND // 2)
    np.testing.assert_allclose(camera_from_hand.translation, [0, -0.5, -1], atol=1e-12)
    expected = Rotation.from_quat(about_z(20 - 90)).as_matrix()
    np.testing.assert_allclose(camera_from_hand.rotation, expected, atol=1e-12)


def test_there_and_back_is_the_identity_in_random_trees():
    random = np.random.default_rng(0)
    tree = TransformTree()
    for child in range(1, 12):
        turn = Rotation.random(rng=random).as_quat()
        tree.add(str(random.integers(child)), str(child), random.random(3), turn, stamp_ns=None)
    for a, b, c in random.integers(12, size=(30, 3)).astype(str):
        loop = tree.lookup(a, b) @ tree.lookup(b, c) @ tree.lookup(c, a)
        np.testing.assert_allclose(loop.apply(np.eye(3)), np.eye(3), atol=1e-12)


def test_the_latest_transform_is_as_old_as_its_oldest_moving_link(tree):
    tree.add("hand", "tip", (0, 0, 0), STILL, stamp_ns=9 * SECOND)
    assert tree.lookup("camera", "tip").stamp_ns == 3 * SECOND
    assert tree.lookup("world", "camera").stamp_ns is None


def test_what_cannot_be_looked_up_says_why(tree):
    with pytest.raises(TransformError, match=r"from 1.000 to 3.000 s, not at 4.000"):
        tree.lookup("camera", "hand", 4 * SECOND)
    with pytest.raises(TransformError, match="gap of 2"):
        tree.lookup("camera", "hand", 2 * SECOND, max_gap=1)
    with pytest.raises(TransformError, match="camera, hand, world"):
        tree.lookup("camera", "foot")


def test_a_live_tree_forgets_and_follows_a_jump_back():
    tree = TransformTree(history=1)
    for second in (10, 11, 12):
        tree.add("a", "b", (second, 0, 0), STILL, stamp_ns=second * SECOND)
    with pytest.raises(TransformError):
        tree.lookup("a", "b", 10 * SECOND)
    tree.add("a", "b", (1, 0, 0), STILL, stamp_ns=SECOND)
    assert tree.lookup("a", "b").stamp_ns == SECOND


def test_loops_and_non_poses_do_no_harm(tree):
    tree.add("camera", "world", (0, 0, 0), STILL, stamp_ns=None)
    tree.add("world", "hand", (np.nan, 0, 0), STILL, stamp_ns=4 * SECOND)
    tree.add("world", "hand", (0, 0, 0), (0, 0, 0, 0), stamp_ns=5 * SECOND)
    assert tree.lookup("world", "hand").stamp_ns == 3 * SECOND
    with pytest.raises(TransformError):
        tree.lookup("world", "foot")
