"""Draws a scene with OpenGL, on a GPU or in software, and labels it."""

import os
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import cv2
import moderngl
import numpy as np
from numpy.random import Generator

from hand_pose_ros.geometry.arrays import Array, Image, norm
from hand_pose_ros.geometry.rig import Eye
from training.samples import LabelledHand, Sample
from training.synthetic import textures
from training.synthetic.scene import PosedHand, Scene
from training.synthetic.surfaces import (
    FARTHEST,
    Surface,
    backdrop_surface,
    props_surface,
    skin_surface,
)

_SHADERS = Path(__file__).with_name("shaders")
_NEAR, _FAR = 0.02, 2 * FARTHEST
_LAYOUT = {"position": 3, "normal": 3, "diffuse": 3, "shares": 2, "chart": 4, "tint": 3}
_OWNER_FROM_ALPHA = np.repeat(np.array([2, 0, 1], np.uint8), [80, 96, 80])
"""The first hand has an alpha of one, the second of zero, and all else of a half."""
_FLESH = np.array([2.0, 1.6, 1.2, 0.9, 0.8, *[1.2, 0.9, 0.8, 0.7] * 4]) / 9
"""In hand lengths, how far in front of each joint its own skin may lie."""
_DOTS_ACROSS = 64


def render(scene: Scene, rng: Generator) -> Sample:
    """What the scene's rig sees. `rng` draws only the sensors' noise."""
    renderer = _renderer(os.getpid())
    spheres = np.concatenate([hand.spheres for hand in scene.hands] or [np.zeros((1, 4))])
    skins = [skin_surface(hand, scene.lighting, spheres) for hand in scene.hands]
    props = props_surface(scene.props, scene.lighting, spheres) if scene.props else None
    images, masks, visible = [], [], []
    for eye, sensor in zip(scene.rig.eyes, scene.sensors, strict=False):
        with renderer.context:
            picture = renderer.draw(scene, eye, skins, props, row_error=sensor.row_error)
            visible.append([_visible(hand, eye, renderer) for hand in scene.hands])
        images.append(sensor.capture(rng, picture))
        masks.append(cv2.LUT(cv2.extractChannel(picture, 3), _OWNER_FROM_ALPHA))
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


def _visible(hand: PosedHand, eye: Eye, renderer: "_Renderer") -> Array:
    pixels = eye.project(hand.joints)
    inside = eye.camera.contains(pixels)
    ranges = renderer.ranges_at(np.where(inside[:, None], pixels - 1e-6, 0))
    return inside & (norm(hand.joints - eye.origin) - ranges < _FLESH * hand.subject.hand_length)


@cache
def _renderer(process: int) -> "_Renderer":
    """One for each process: a context does not survive a fork."""
    return _Renderer()


class _Renderer:
    def __init__(self) -> None:
        # Mesa's software renderer draws small pictures fastest without threads of its own.
        os.environ.setdefault("LP_NUM_THREADS", "0")
        self.context = moderngl.create_context(standalone=True, backend="egl")  # type: ignore[arg-type]
        self.context.gc_mode = "auto"
        self.context.enable(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        self.context.front_face = "cw"  # rows run downwards
        self._buffers = [self.context.buffer(reserve=1, dynamic=True) for _ in range(3)]
        self._texture = lru_cache(maxsize=400)(self._load_texture)
        self._targets = lru_cache(maxsize=64)(self._make_targets)
        self._pipeline = cache(self._make_pipeline)
        self._probed = self.context.buffer(reserve=8 * 21)
        self._found = self.context.buffer(reserve=4 * 21)
        probe = self.context.program((_SHADERS / "probe.vert").read_text(), varyings=("depth",))
        self._probe = self.context.vertex_array(probe, [(self._probed, "2i", "pixel")])

    def draw(
        self,
        scene: Scene,
        eye: Eye,
        skins: list[Surface],
        props: Surface | None,
        *,
        row_error: float,
    ) -> Image:
        """The picture, in BGRA."""
        width, height = size = eye.camera.width, eye.camera.height
        multisampled, resolved = self._targets(-(-width // 32) * 32, -(-height // 32) * 32)
        multisampled.viewport = resolved.viewport = (0, 0, width, height)
        multisampled.use()
        multisampled.clear()

        light = scene.lighting
        shared = {
            "eye": eye.origin,
            "key_direction": light.key_direction,
            "lamp_position": light.lamp_position,
            "dot_scale": 1 / (light.dot_pitch * _DOTS_ACROSS),
            "dots": self._texture(textures.projector_dots),
        }

        def paint(shader: str, surface: Surface, pixels: Array, uniforms: dict[str, Any]) -> None:
            plane = (pixels + np.array([0.5, 0.5 + row_error])) * (2 / width, 2 / height) - 1
            pipeline = self._pipeline(shader, dots=bool(light.dots))
            self._paint(
                pipeline, surface, plane, norm(surface.points - eye.origin), shared | uniforms
            )

        for number, (hand, skin) in enumerate(zip(scene.hands, skins, strict=True)):
            uniforms = self._skin_uniforms(hand, light.key) | {"owner": 1.0 - number}
            paint("skin", skin, eye.project(skin.points), uniforms)
        picture = {"picture": self._texture(textures.backdrop, scene.backdrop.picture)}
        if props:
            paint("prop", props, eye.project(props.points), picture)
        resolved.use()
        picture["foreground"], self._depths = (
            *multisampled.color_attachments,
            multisampled.depth_attachment,
        )
        paint("backdrop", *backdrop_surface(scene.backdrop, light, eye), picture)
        return np.frombuffer(resolved.read(size, components=4), np.uint8).reshape(height, width, 4)

    def ranges_at(self, pixels: Array) -> Array:
        """How far away the last picture's foreground is at one pixel for each joint."""
        self._probed.write(pixels.round().astype(np.int32))
        self._depths.use()
        self._probe.transform(self._found, moderngl.POINTS)
        depths = np.frombuffer(self._found.read(), np.float32)
        return _NEAR * _FAR / (_FAR - depths * (_FAR - _NEAR))

    def _skin_uniforms(self, hand: PosedHand, key: Array) -> dict[str, Any]:
        look = hand.look
        plain = ("nails", "creases", "flush", "grain_place", "sleeve", "cuff", "band", "band_span")
        return {name: getattr(look, name) for name in plain} | {
            "markings": self._texture(textures.markings, look.markings),
            "grain": self._texture(textures.grain),
            "grain_strengths": look.grain,
            "highlight": look.gloss * key,
            "shininess": look.shininess / 2,
        }

    def _paint(
        self,
        pipeline: moderngl.VertexArray,
        surface: Surface,
        plane: Array,
        ranges: Array,
        uniforms: dict[str, Any],
    ) -> None:
        """Draws a surface whose vertices land on `plane`, where the image spans -1 to 1."""
        triangles = surface.triangles
        astray = ~(np.abs(plane[:, 0]) + np.abs(plane[:, 1]) < 60)
        if astray.any():  # behind the camera, or beyond its lens's field
            triangles = triangles[~astray[triangles].any(axis=1)]
        if not len(triangles):
            return
        depths = (ranges * (_FAR + _NEAR) - 2 * _FAR * _NEAR) / (_FAR - _NEAR)
        clip = np.column_stack([plane * ranges[:, None], depths, ranges]).astype(np.float32)
        contents = (clip, surface.attributes, triangles.astype(np.int32))
        for buffer, content in zip(self._buffers, contents, strict=True):
            buffer.orphan(content.nbytes)
            buffer.write(np.ascontiguousarray(content))
        unit = 0
        for name, value in uniforms.items():
            if isinstance(value, moderngl.Texture):
                value.use(unit := unit + 1)
                value = unit
            if uniform := pipeline.program.get(name, None):
                uniform.value = value  # type: ignore[union-attr]
        pipeline.render(vertices=triangles.size)

    def _make_pipeline(self, shader: str, *, dots: bool) -> moderngl.VertexArray:
        parts = [(_SHADERS / name).read_text() for name in ("light.glsl", f"{shader}.frag")]
        program = self.context.program(
            vertex_shader=(_SHADERS / "surface.vert").read_text(),
            fragment_shader="\n".join(["#version 330", "#define DOTS" * dots, *parts]),
        )
        # The compiler drops the attributes that a shader does not use.
        used = [name for name in _LAYOUT if program.get(name, None)]
        layout = " ".join(f"{n}f" if name in used else f"{n}x4" for name, n in _LAYOUT.items())
        projected, attributes, indices = self._buffers
        content = [(projected, "4f", "projected"), (attributes, layout, *used)]
        return self.context.vertex_array(program, content, indices)

    def _make_targets(self, *size: int) -> list[moderngl.Framebuffer]:
        gl = self.context
        return [
            gl.framebuffer(gl.texture(size, 4, samples=4), gl.depth_texture(size, samples=4)),
            gl.framebuffer(gl.renderbuffer(size)),
        ]

    def _load_texture(self, draw: Callable[..., Image], *arguments: Any) -> moderngl.Texture:
        image = np.atleast_3d(draw(*arguments))
        if draw is textures.backdrop:  # mirrored, so that it repeats without a seam
            image = cv2.cvtColor(np.hstack([image, image[:, ::-1]]), cv2.COLOR_BGR2BGRA)
        height, width, channels = image.shape
        texture = self.context.texture((width, height), channels, np.ascontiguousarray(image))
        texture.build_mipmaps()
        texture.filter = (moderngl.LINEAR_MIPMAP_NEAREST, moderngl.LINEAR)
        if draw is textures.markings:
            texture.repeat_x = texture.repeat_y = False
        return texture
