"""Infrared renders staged as the paper's recordings were, so that thresholds can find the hand."""

from dataclasses import replace

import numpy as np

from training.samples import Sample
from training.synthetic.articulation import turn
from training.synthetic.cameras import Kind, rectified_rig
from training.synthetic.renderer import render
from training.synthetic.sensor import Sensor
from training.synthetic.staging import PALM_TO_CAMERA, furnished, random_hand
from training.synthetic.streams import sample_rng
from training.synthetic.subjects import Split

RIG = rectified_rig(256, 256, focal=220.0, baseline=0.04)
"""The middle of a picture like a Leap Motion's."""

_DISTANCES = (0.24, 0.38)
_LAMP = 0.6
"""The light that skin sends back when it faces the lamp, where 1 saturates the sensor."""


def studio_sample(index: int, split: Split) -> Sample:
    """A hand in a black sleeve in a dark room, turned by up to 90° about each axis."""
    rng = sample_rng(0, index, split)
    hand = random_hand(rng, split, Kind.INFRARED, glove=False)
    pitch, yaw, roll = (rng.beta(4, 4, 3) - 0.5) * np.pi
    hand = replace(
        hand,
        look=replace(hand.look, sleeve=np.zeros(3), band=np.zeros(3), cuff=rng.uniform(0.01, 0.03)),
        rotation=turn(2, roll) @ turn(0, pitch) @ turn(1, yaw) @ PALM_TO_CAMERA,
    )
    distance = rng.uniform(*_DISTANCES)
    centre = RIG.eyes[1].origin / 2 + distance * np.array([*rng.uniform(-0.08, 0.08, 2), 1])
    hand = replace(hand, position=centre - hand.centre)

    scene = furnished(rng, Kind.INFRARED, RIG, (hand,), photos=False)
    stray = np.full(3, 0.005)
    lighting = replace(
        scene.lighting,
        ambient=stray,
        key=stray,
        fill=stray,
        backdrop=stray,
        lamp=_LAMP * rng.uniform(0.6, 1.2) * distance**2 / hand.look.palm.mean(),
    )
    sensor = Sensor(colour=False, gamma=1.6, blur=0.5, noise=rng.uniform(1, 3))
    far_wall = replace(scene.backdrop, picture=0, planes=np.array([[0.0, 0.0, 0.5]]))
    scene = replace(scene, props=(), backdrop=far_wall, lighting=lighting, sensors=(sensor, sensor))
    return render(scene, rng)
