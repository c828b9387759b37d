from itertools import islice

import numpy as np
import pytest

from hand_pose_ros.geometry.crops import StereoCrops
from hand_pose_ros.geometry.skeleton import hand_length
from training.synthetic import Kind, close_up, close_ups, frame
from training.synthetic.streams import close_up_scene
from training.synthetic.subjects import SUBJECTS


def test_a_sample_is_the_same_however_it_is_reached():
    alone = close_up(3, 4)
    *_, streamed = islice(close_ups(3, start=1), 4)
    np.testing.assert_array_equal(streamed.hands[0].joints, alone.hands[0].joints)
    for a, b in zip(streamed.images, alone.images, strict=True):
        np.testing.assert_array_equal(a, b)
    assert not np.allclose(close_up(4, 4).hands[0].joints, alone.hands[0].joints)


@pytest.mark.parametrize("kind", Kind)
def test_a_close_up_nearly_fills_a_crop_of_its_hand(kind):
    for sample in islice(close_ups(0, "test", kind), 3):
        joints = sample.hands[0].joints
        centre = (joints.min(axis=0) + joints.max(axis=0)) / 2
        crops = StereoCrops.aimed(
            sample.rig, centre=centre, span=1.5 * hand_length(joints), size=64
        )
        for crop, image in zip((crops.left, crops.right), sample.images, strict=True):
            size = (crop.eye.camera.height, crop.eye.camera.width)
            assert image.shape == ((*size, 3) if kind is Kind.COLOUR else size)
            assert crop.sample(np.ones(size, np.uint8)).mean() > 0.85


def test_scenes_cover_the_stated_range_with_the_splits_own_people():
    rng = np.random.default_rng(0)
    scenes = [close_up_scene(rng, "validation", None) for _ in range(150)]
    distances = [np.linalg.norm(scene.hands[0].centre) for scene in scenes]
    baselines = [scene.rig.baseline for scene in scenes]
    assert 0.15 <= min(distances) < 0.3 < 1.1 < max(distances) <= 1.2
    assert 0.02 <= min(baselines) < 0.035 < 0.12 < max(baselines) <= 0.151
    assert {len(scene.hands) for scene in scenes} == {1, 2}
    assert {scene.hands[0].side for scene in scenes} == {"left", "right"}
    assert all(scene.hands[0].subject.number in SUBJECTS["validation"] for scene in scenes)


def test_a_whole_frame_may_have_no_hand():
    empty = next(sample for n in range(40) if not (sample := frame(0, n)).hands)
    assert empty.images[0].shape[0] >= 480
    assert not any(mask.any() for mask in empty.masks)
