"""Draws random scenes: who, where, seen how, and among what."""

from dataclasses import replace
from functools import cache

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from hand_pose_ros.geometry import Rig, Side
from hand_pose_ros.geometry.arrays import Array, norm, unit
from training.photos import background_paths
from training.synthetic.articulation import turn
from training.synthetic.cameras import Kind, log_uniform, random_rig
from training.synthetic.lighting import random_lighting
from training.synthetic.looks import any_colour, random_look, skin_colour
from training.synthetic.poses import random_pose
from training.synthetic.scene import Backdrop, PosedHand, Prop, Scene
from training.synthetic.sensor import random_sensors
from training.synthetic.subjects import SUBJECTS, Split, subject
from training.synthetic.textures import PATTERN_COUNT

DISTANCES = (0.15, 1.2)
PALM_TO_CAMERA = np.array([[-1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0]])
"""The wrist's axes for a hand that shows its palm with the fingers up."""

_KIND_SHARES = {Kind.COLOUR: 0.45, Kind.GREY: 0.23, Kind.INFRARED: 0.18, Kind.DOTS: 0.14}
_WIDEST_PARALLAX = 0.45
"""The baseline over the hand's distance."""
_TURN_PEAKEDNESS = (3.5, 2.0, 2.5)
"""Pitch, yaw and roll reach 90°, and yaw does so most often."""
_ROUNDNESSES = [(1.0, 1.0), (0.2, 1.0), (0.2, 0.2), (0.6, 1.0)]
_photos = cache(background_paths)


def random_scene(
    rng: Generator, split: Split, kind: Kind | None, *, hand_pixels: tuple[float, float]
) -> Scene:
    """A hand whose length in the picture is within `hand_pixels`, at times with a second."""
    kind = kind or list(_KIND_SHARES)[rng.choice(4, p=list(_KIND_SHARES.values()))]
    hand = random_hand(rng, split, kind, glove=rng.random() < 0.07)
    rig, centre = _viewpoint(rng, kind, hand.subject.hand_length, hand_pixels)
    hands = [_placed(rng, hand, centre)]
    if rng.random() < 0.2:
        hands += _second_hand(rng, hands[0])
    scene = furnished(rng, kind, rig, tuple(hands), photos=True)
    if rng.random() < 0.2:
        scene = replace(scene, props=scene.props + _held_object(rng, hands[0]))
    return scene


def random_hand(rng: Generator, split: Split, kind: Kind, *, glove: bool) -> PosedHand:
    """Somebody's hand in some pose, not yet placed."""
    numbers = SUBJECTS[split]
    person = subject(numbers[rng.integers(len(numbers))])
    return PosedHand(
        subject=person,
        look=random_look(rng, infrared=kind.is_infrared, glove=glove),
        side=list(Side)[rng.integers(2)],
        angles=random_pose(rng, person),
        position=np.zeros(3),
        rotation=PALM_TO_CAMERA,
    )


def furnished(
    rng: Generator,
    kind: Kind,
    rig: Rig,
    hands: tuple[PosedHand, ...],
    *,
    photos: bool,
    gentle: bool = False,
) -> Scene:
    """The hands with light, sensors, a backdrop, and clutter that lies behind all of them.

    A gentle scene is an ordinary room and a well-adjusted camera, without training's extremes.
    """
    look, centre = hands[0].look, hands[0].centre
    farthest = max(float((hand.joints @ unit(centre)).max()) for hand in hands)
    farthest += (1.0 if kind is Kind.INFRARED else 0.35) if gentle else 0.03
    clutter = tuple(_clutter(rng, centre, farthest) for _ in range(rng.integers(4)))
    reflectance = float(np.maximum(look.back, look.palm)[1:].mean())
    backdrop = _backdrop(rng, rig, hands, farthest, photos=photos)
    lighting = random_lighting(
        rng, kind, rig, hand_position=centre, reflectance=reflectance, gentle=gentle
    )
    sensors = random_sensors(rng, kind)
    if gentle:
        larger = backdrop.picture_from_bearing * (0.5, 0.5, 1.0)
        backdrop = replace(
            backdrop, picture_from_bearing=larger, contrast=0.6, plain_colour=np.full(3, 0.35)
        )
        sensors = sensors[0].mild(), sensors[1].mild()
    return Scene(
        rig=rig,
        hands=hands,
        props=clutter,
        backdrop=backdrop,
        lighting=lighting,
        sensors=sensors,
    )


def hands_touch(first: PosedHand, second: PosedHand) -> bool:
    a, b = first.spheres, second.spheres
    return bool((cdist(a[:, :3], b[:, :3]) < a[:, 3:] + b[:, 3]).any())


def _viewpoint(
    rng: Generator, kind: Kind, hand_length: float, hand_pixels: tuple[float, float]
) -> tuple[Rig, Array]:
    """A rig, and a place that both its eyes see."""
    while True:
        rig = random_rig(rng, kind)
        camera = rig.eyes[0].camera
        distance = camera.fx * hand_length / log_uniform(rng, *hand_pixels)
        if not max(DISTANCES[0], rig.baseline / _WIDEST_PARALLAX) <= distance <= DISTANCES[1]:
            continue
        pixel = (0.08 + 0.84 * rng.beta(2, 2, 2)) * (camera.width, camera.height)
        centre = distance * camera.rays(pixel)
        # At the rim of a very wide lens, no pose would keep the hand in front of the camera.
        if centre[2] > 0.1 and rig.eyes[1].camera.contains(rig.eyes[1].project(centre)):
            return rig, centre


def _orientation(rng: Generator) -> Array:
    """Wrist axes as seen along the line of sight."""
    view = rng.random()
    if view < 0.12:
        return Rotation.random(rng=rng).as_matrix()
    pitch, yaw, roll = (rng.beta(_TURN_PEAKEDNESS, _TURN_PEAKEDNESS) - 0.5) * np.pi
    if view < 0.24:  # from the head: the back of the hand, with the fingers pointing away
        pitch, yaw, roll = rng.uniform(-1.1, -0.1), np.pi + 1.3 * yaw, 0.7 * roll
    elif view < 0.45:
        yaw += np.pi
    if view >= 0.24 and rng.random() < 0.25:
        roll = rng.uniform(-np.pi, np.pi)
    return turn(2, roll) @ turn(0, pitch) @ turn(1, yaw) @ PALM_TO_CAMERA


def _placed(rng: Generator, hand: PosedHand, centre: Array) -> PosedHand:
    """The hand around `centre`, turned at random, with its arm clear of the camera."""
    x, y, z = unit(centre)
    sight = turn(1, np.arctan2(x, z)) @ turn(0, -np.arcsin(y))
    while True:
        bend = (rng.normal(-0.1, 0.33), rng.normal(0, 0.16))
        turned = replace(hand, rotation=sight @ _orientation(rng), wrist_bend=bend)
        placed = replace(turned, position=turned.position + centre - turned.centre)
        arm = placed.place(np.linspace(0, 0.6, 13)[:, None] * placed.forearm[:, 2])
        if norm(arm).min() > 0.11 and placed.joints[:, 2].min() > 0.04:
            return placed


def _second_hand(rng: Generator, first: PosedHand) -> list[PosedHand]:
    """The person's other hand near the first, if there is room for it."""
    centre = first.centre + unit(rng.normal(size=3)) * rng.uniform(0.1, 0.3)
    if centre[2] < DISTANCES[0]:
        return []
    second = _placed(rng, replace(first.other(), angles=random_pose(rng, first.subject)), centre)
    return [] if hands_touch(first, second) else [second]


def _held_object(rng: Generator, hand: PosedHand) -> tuple[Prop, ...]:
    """Something between the thumb and the fingers, if they leave room."""
    pads = hand.articulation.pads
    middle = (pads[0] + pads[1 : rng.integers(2, 5)].mean(axis=0)) / 2
    radius = hand.articulation.room_at(middle) + 0.002
    if not 0.004 < radius < 0.035:
        return ()
    shape = int(rng.integers(len(_ROUNDNESSES)))
    length = radius if shape == 0 else rng.uniform(radius, 0.08)
    held = Prop(
        position=hand.place(middle),
        rotation=hand.rotation @ turn(1, np.pi / 2 + rng.normal(0, 0.2)),
        half_size=np.array([radius, radius, length]),
        roundness=_ROUNDNESSES[shape],
        colour=any_colour(rng),
        pattern=rng.random(),
    )
    return (held,)


def _clutter(rng: Generator, centre: Array, beyond: float) -> Prop:
    """Boxes, bottles and balls, some like a face or a limb in colour."""
    half_size = np.exp(rng.uniform(np.log(0.01), np.log([0.09, 0.09, 0.2])))
    distance = beyond + norm(half_size) + log_uniform(rng, 0.01, 0.7)
    is_fleshy = rng.random() < 0.4
    return Prop(
        position=distance * unit(unit(centre) + rng.normal(0, 0.14 / norm(centre), 3) * (1, 1, 0)),
        rotation=Rotation.random(rng=rng).as_matrix(),
        half_size=half_size,
        roundness=_ROUNDNESSES[0 if is_fleshy else rng.integers(len(_ROUNDNESSES))],
        colour=skin_colour(rng, rng.random() ** 2) if is_fleshy else any_colour(rng),
        pattern=rng.random() * (0.3 if is_fleshy else 1.0),
    )


def _backdrop(
    rng: Generator, rig: Rig, hands: tuple[PosedHand, ...], beyond: float, *, photos: bool
) -> Backdrop:
    sight = unit(hands[0].centre)
    joints = np.concatenate([hand.joints for hand in hands])
    planes = []
    for slant in (0.35, 0.9)[: rng.integers(1, 3)]:
        normal = unit(sight + rng.normal(0, slant, 3) * (1, 1, 0))
        distance = (beyond + log_uniform(rng, 0.04, 4.0)) * max(float(normal @ sight), 0.2)
        planes.append(normal / max(distance, (joints @ normal).max() + 0.04))
    files = _photos() if photos else []
    use_photo = bool(files) and rng.random() < 0.6
    # A bearing is half the angle off the axis; the picture is 512 texels across.
    scale = 2 * rig.eyes[0].camera.fx / 512 * log_uniform(rng, 0.45, 1.5)
    spin = turn(2, rng.normal(0, 0.15 if rng.random() < 0.7 else 3))[:2, :2]
    like_skin = rng.random() < 0.5
    return Backdrop(
        picture=files[rng.integers(len(files))] if use_photo else int(rng.integers(PATTERN_COUNT)),
        planes=np.array(planes),
        picture_from_bearing=np.column_stack(
            [scale * spin * [[0.4], [1]], rng.uniform((0, 0.3), (1, 0.7))]
        ),
        contrast=1.0 if rng.random() < 0.7 else rng.uniform(0.02, 0.6),
        plain_colour=hands[0].look.back * rng.uniform(0.6, 1.2) if like_skin else any_colour(rng),
    )
