"""The pictures must show exactly what the labels say."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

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
