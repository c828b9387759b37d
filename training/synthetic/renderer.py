"""Draws a scene as its rig sees it, and labels it."""

from typing import Any

import cv2
import numpy as np
from numpy.random import Generator

from hand_pose_ros.geometry.arrays import Array, Image, norm
from hand_pose_ros.geometry.rig import Eye
from training.samples import LabelledHand, Sample
from training.synthetic import textures
from training.synthetic.canvas import Canvas, process_canvas
from training.synthetic.looks import Look
from training.synthetic.scene import PosedHand, Scene
from training.synthetic.surfaces import Surface, backdrop_surface, props_surface, skin_surface

_OWNER_FROM_ALPHA = np.repeat(np.array([2, 0, 1], np.uint8), [80, 96, 80])
"""The first hand has an alpha of one, the second of zero, and all else of a half."""
_FLESH = np.array([0.22, 0.18, 0.13, 0.1, 0.09, *[0.13, 0.1, 0.09, 0.08] * 4])
"""In hand lengths, how far in front of each joint its own skin may lie."""
_BLUR_STEP = 1.5
"""Pixels between the pictures that are averaged into a motion blur."""
_MOST_BLUR_STEPS = 4


def render(scene: Scene, rng: Generator) -> Sample:
    """`rng` draws only the sensors' noise."""
    canvas = process_canvas()
    spheres = np.concatenate([hand.spheres for hand in scene.hands] or [np.zeros((1, 4))])
    skins = [skin_surface(hand, scene.lighting, spheres) for hand in scene.hands]
    props = props_surface(scene.props, scene.lighting, spheres) if scene.props else None
    images, masks, visible = [], [], []
    for eye, sensor in zip(scene.rig.eyes, scene.sensors, strict=False):
        with canvas.gl:
            pictures = [
                _draw(canvas, scene, eye, skins, props, moment=moment, row_error=sensor.row_error)
                for moment in _moments(scene.hands, eye)
            ]
            visible.append([_visible(canvas, hand, eye) for hand in scene.hands])
        images.append(sensor.capture(rng, _exposed(pictures)))
        masks.append(cv2.LUT(cv2.extractChannel(pictures[-1], 3), _OWNER_FROM_ALPHA))
    hands = tuple(
        LabelledHand(
            pixels=scene.rig.eyes[0].project(hand.joints),
            side=hand.side,
            joints=hand.joints,
            visible=np.array([seen[number] for seen in visible]),
        )
        for number, hand in enumerate(scene.hands)
    )
    return Sample(images=tuple(images), rig=scene.rig, hands=hands, masks=tuple(masks))


def _moments(hands: tuple[PosedHand, ...], eye: Eye) -> list[float]:
    """Times within the exposure, from -0.5 to 0.5. The labels are for the last, which is 0."""
    blur = max((norm(hand.travel) / norm(hand.position) for hand in hands), default=0.0)
    steps = min(int(blur * eye.camera.fx / (2 * _BLUR_STEP)), _MOST_BLUR_STEPS)
    return [step / (2 * steps + 1) for step in sorted(range(-steps, steps + 1), key=abs)[::-1]]


def _exposed(pictures: list[Image]) -> Image:
    if len(pictures) == 1:
        return pictures[0]
    light = sum(np.square(picture, dtype=np.float32) for picture in pictures)
    return cv2.convertScaleAbs(np.sqrt(light / len(pictures)))


def _draw(
    canvas: Canvas,
    scene: Scene,
    eye: Eye,
    skins: list[Surface],
    props: Surface | None,
    *,
    moment: float,
    row_error: float,
) -> Image:
    light = scene.lighting
    shared: dict[str, Any] = {"eye": eye.origin, "key_direction": light.key_direction}
    if light.dots:
        shared["dots"] = canvas.texture(textures.projector_dots)
        shared["dot_scale"] = 1 / (light.dot_pitch * textures.DOTS_ACROSS)
        shared["lamp_position"] = light.lamp_position
    scenery = shared | {"picture": canvas.texture(textures.backdrop, scene.backdrop.picture)}
    shift = np.array([0.0, row_error])

    def seen(points: Array) -> tuple[Array, Array]:
        return eye.project(points) + shift, norm(points - eye.origin)

    canvas.begin(eye.camera.width, eye.camera.height)
    for number, (hand, skin) in enumerate(zip(scene.hands, skins, strict=True)):
        uniforms = shared | _skin_uniforms(canvas, hand.look, light.key) | {"owner": 1.0 - number}
        canvas.paint("skin", skin, *seen(skin.points + moment * hand.travel), uniforms)
    if props:
        canvas.paint("prop", props, *seen(props.points), scenery)
    walls, pixels = backdrop_surface(scene.backdrop, light, eye)
    return canvas.finish(walls, pixels + shift, norm(walls.points - eye.origin), scenery)


def _skin_uniforms(canvas: Canvas, look: Look, key: Array) -> dict[str, Any]:
    plain = ("nails", "creases", "flush", "grain_place", "sleeve", "cuff", "band", "band_span")
    return {name: getattr(look, name) for name in plain} | {
        "markings": canvas.texture(textures.markings, look.markings, repeat=False),
        "grain": canvas.texture(textures.grain),
        "grain_strengths": look.grain,
        "highlight": look.gloss * key,
        "shininess": look.shininess / 2,
    }


def _visible(canvas: Canvas, hand: PosedHand, eye: Eye) -> Array:
    pixels = eye.project(hand.joints)
    inside = eye.camera.contains(pixels)
    ranges = canvas.ranges_at(np.where(inside[:, None], pixels - 1e-6, 0))
    return inside & (norm(hand.joints - eye.origin) - ranges < _FLESH * hand.subject.hand_length)
