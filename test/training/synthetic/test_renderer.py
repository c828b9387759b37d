"""The pictures must show exactly what the labels say."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from training.synthetic.cameras import Kind, rectified_rig
from training.synthetic.filming import performer, stage
from training.synthetic.renderer import render
from training.synthetic.scene import Prop
from training.synthetic.sensor import Sensor
from training.synthetic.streams import close_up_scene

PERFECT = Sensor(colour=False, gamma=2.0)


def scene_of(seed, kind=None):
    scene = close_up_scene(np.random.default_rng(seed), "test", kind)
    return replace(scene, hands=scene.hands[:1], props=(), sensors=(PERFECT, PERFECT))


def in_silhouette(scene):
    """Everything in front white, and the backdrop black."""
    glare = replace(scene.lighting, ambient=np.full(3, 1e6), lamp=0.0, dots=0.0)
    glare = replace(glare, backdrop=np.zeros(3))
    return replace(scene, lighting=glare)


def draw(scene):
    return render(scene, np.random.default_rng(0))


def centroid(image):
    moments = cv2.moments(image.astype(np.float32))
    return np.array([moments["m10"], moments["m01"]]) / moments["m00"]


def beads_at_a_joint(scene, joint):
    """Where each eye draws a small ball that takes the joint's place."""
    point = scene.hands[0].joints[joint]
    radius = 6 * np.linalg.norm(point) / scene.rig.eyes[0].camera.fx
    bead = Prop(
        position=point,
        rotation=np.eye(3),
        half_size=np.full(3, radius),
        roundness=(1.0, 1.0),
        colour=np.ones(3),
    )
    images = draw(replace(in_silhouette(scene), hands=(), props=(bead,))).images
    return [centroid(np.where(image > 8, image, 0)) for image in images]


@pytest.mark.parametrize("seed", range(12))
def test_a_joint_is_drawn_at_its_label_in_both_eyes(seed):
    scene = scene_of(seed)
    hand = draw(scene).hands[0]
    tips = [4, 8, 12, 16, 20]
    drawn = np.array([beads_at_a_joint(scene, tip) for tip in tips])
    labelled = np.stack([hand.pixels, scene.rig.eyes[1].project(hand.joints)], axis=1)[tips]
    errors = drawn - labelled
    assert np.abs(errors).mean() < 0.05
    assert np.abs(errors[:, 0, 0] - errors[:, 1, 0]).mean() < 0.05


@pytest.mark.parametrize("seed", range(6))
def test_every_joint_lies_on_its_hands_mask_in_both_eyes(seed):
    scene = scene_of(seed)
    sample = draw(scene)
    for eye, mask, silhouette in zip(
        sample.rig.eyes, sample.masks, draw(in_silhouette(scene)).images, strict=True
    ):
        columns, rows = eye.project(sample.hands[0].joints).round().astype(int).T
        assert (silhouette[rows, columns] == 255).all()
        assert (silhouette[mask == 1] > 100).all()
        assert (mask[rows, columns] == 1).mean() > 0.7  # the forearm may hide a few


def test_a_second_hand_hides_the_first_and_has_its_own_mask():
    hand = performer(2)
    far = replace(hand, angles=np.zeros((5, 4)), position=np.array([0.0, 0.09, 0.6]))
    near = replace(far, position=np.array([0.0, 0.04, 0.3]))
    alone, crossed = (draw(next(stage([hands]))) for hands in [(far,), (far, near)])
    column, row = alone.hands[0].pixels[9].round().astype(int)
    assert alone.hands[0].visible.all()
    assert (alone.masks[0][row, column], crossed.masks[0][row, column]) == (1, 2)
    assert not crossed.hands[0].visible[0, 9]
    assert crossed.hands[1].visible[0, 9]


@pytest.mark.parametrize(("contrast", "kind"), [(1.0, Kind.GREY), (0.0, Kind.DOTS)])
def test_a_walls_picture_and_the_dots_on_it_have_the_walls_disparity(contrast, kind):
    scene = scene_of(1, kind)
    wall = replace(
        scene.backdrop,
        picture=0,
        planes=np.array([[0.0, 0.0, 1.0]]),
        contrast=contrast,
        plain_colour=np.full(3, 0.5),
    )
    rig = rectified_rig(200, 120, focal=400.0, baseline=0.05)
    left, right = draw(replace(scene, rig=rig, hands=(), backdrop=wall)).images
    errors = [cv2.absdiff(left[:, d : d + 150], right[:, :150]).mean() for d in range(40)]
    assert np.argmin(errors) == 400 * 0.05
    assert errors[20] < errors[19] / 3


def test_miscalibration_moves_the_picture_down_and_not_sideways():
    scene = scene_of(0)
    askew = replace(scene, sensors=(PERFECT, replace(PERFECT, row_error=1.0)))
    moved = beads_at_a_joint(askew, 8)[1] - beads_at_a_joint(scene, 8)[1]
    np.testing.assert_allclose(moved, (0, 1), atol=0.02)


def test_blur_smear_and_sharpening_move_nothing():
    picture = np.full((64, 64, 4), 60, np.uint8)
    picture[28:36, 25:39] = 160
    flawed = replace(PERFECT, blur=1.1, smear=(4.3, -2.2), sharpening=0.6)
    image = flawed.capture(np.random.default_rng(0), picture)
    np.testing.assert_allclose(centroid(image - 60.0), (31.5, 31.5), atol=0.01)
