"""OpenGL without a window, on a GPU or in software: triangles in, antialiased pixels out."""

import os
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from hand_pose_ros.geometry.arrays import Array, Image
from hand_pose_ros.geometry.skeleton import JOINT_COUNT
from training.synthetic.surfaces import FARTHEST, Surface

_SHADERS = Path(__file__).with_name("shaders")
_NEAR, _FAR = 0.02, 2 * FARTHEST
_LAYOUT = {"position": 3, "normal": 3, "diffuse": 3, "shares": 2, "chart": 4, "tint": 3}
_SAMPLES = 4
_SIZE_STEP = 32
"""Pictures of nearly the same size share their buffers."""
_ASTRAY = 60
"""Half-widths from the picture's centre beyond which a vertex cannot be trusted."""


def process_canvas() -> "Canvas":
    """This process's own, since a context does not survive a fork."""
    return _canvas(os.getpid())


@cache
def _canvas(process: int) -> "Canvas":
    return Canvas()


class Canvas:
    """Use it inside `with canvas.gl`: `begin`, `paint` the foreground, then `finish`."""

    gl: Any

    def __init__(self) -> None:
        import moderngl

        # Mesa's software renderer draws small pictures fastest without threads of its own.
        os.environ.setdefault("LP_NUM_THREADS", "0")
        self.gl = moderngl.create_context(standalone=True, backend="egl")  # type: ignore[arg-type]
        self.gl.gc_mode = "auto"
        self.gl.enable(self.gl.DEPTH_TEST | self.gl.CULL_FACE)
        self.gl.front_face = "cw"  # rows run downwards
        self.texture = lru_cache(maxsize=560)(self._make_texture)
        self._targets = lru_cache(maxsize=48)(self._make_targets)
        self._pipeline = cache(self._make_pipeline)
        self._buffers = [self.gl.buffer(reserve=1, dynamic=True) for _ in range(3)]
        self._probed, self._found = (self.gl.buffer(reserve=n * JOINT_COUNT) for n in (8, 4))
        probe = self.gl.program((_SHADERS / "probe.vert").read_text(), varyings=("depth",))
        self._probe = self.gl.vertex_array(probe, [(self._probed, "2i", "pixel")])

    def begin(self, width: int, height: int) -> None:
        self._size = width, height
        padded = (-(-side // _SIZE_STEP) * _SIZE_STEP for side in self._size)
        self._foreground, self._picture = self._targets(*padded)
        self._foreground.viewport = self._picture.viewport = (0, 0, width, height)
        self._foreground.use()
        self._foreground.clear()

    def paint(
        self, shader: str, surface: Surface, pixels: Array, ranges: Array, uniforms: dict[str, Any]
    ) -> None:
        """Draws a surface whose vertices land on `pixels`, from `ranges` metres away."""
        plane = (2 * pixels + 1) / self._size - 1
        triangles = surface.triangles
        astray = ~(np.abs(plane[:, 0]) + np.abs(plane[:, 1]) < _ASTRAY)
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

        pipeline = self._pipeline(shader, dots="dots" in uniforms)
        textures = {name: value for name, value in uniforms.items() if hasattr(value, "use")}
        units = {name: unit for unit, name in enumerate(textures)}
        for name, texture in textures.items():
            texture.use(units[name])
        for name, value in (uniforms | units).items():
            if uniform := pipeline.program.get(name, None):
                uniform.value = value
        pipeline.render(vertices=triangles.size)

    def finish(
        self, backdrop: Surface, pixels: Array, ranges: Array, uniforms: dict[str, Any]
    ) -> Image:
        """The picture in BGRA, with a backdrop that must fill it."""
        self._picture.use()
        foreground = {"foreground": self._foreground.color_attachments[0]}
        self.paint("backdrop", backdrop, pixels, ranges, uniforms | foreground)
        picture = np.frombuffer(self._picture.read(self._size, components=4), np.uint8)
        return picture.reshape(*self._size[::-1], 4)

    def ranges_at(self, pixels: Array) -> Array:
        """How far away the foreground is at one pixel for each joint."""
        self._probed.write(pixels.round().astype(np.int32, order="C"))
        self._foreground.depth_attachment.use()
        self._probe.transform(self._found, self.gl.POINTS)
        depths = np.frombuffer(self._found.read(), np.float32)
        return _NEAR * _FAR / (_FAR - depths * (_FAR - _NEAR))

    def _make_pipeline(self, shader: str, *, dots: bool) -> Any:
        parts = [(_SHADERS / name).read_text() for name in ("light.glsl", f"{shader}.frag")]
        program = self.gl.program(
            vertex_shader=(_SHADERS / "surface.vert").read_text(),
            fragment_shader="\n".join(["#version 330", "#define DOTS" * dots, *parts]),
        )
        # The compiler drops the attributes that a shader does not use.
        used = [name for name in _LAYOUT if program.get(name, None)]
        layout = " ".join(f"{n}f" if name in used else f"{n}x4" for name, n in _LAYOUT.items())
        projected, attributes, indices = self._buffers
        content = [(projected, "4f", "projected"), (attributes, layout, *used)]
        return self.gl.vertex_array(program, content, indices)

    def _make_targets(self, *size: int) -> tuple[Any, Any]:
        colours = self.gl.texture(size, 4, samples=_SAMPLES)
        depths = self.gl.depth_texture(size, samples=_SAMPLES)
        return self.gl.framebuffer(colours, depths), self.gl.framebuffer(self.gl.renderbuffer(size))

    def _make_texture(
        self, draw: Callable[..., Image], *arguments: Any, repeat: bool = True
    ) -> Any:
        image = np.ascontiguousarray(np.atleast_3d(draw(*arguments)))
        texture = self.gl.texture(image.shape[1::-1], image.shape[2], image)
        texture.build_mipmaps()
        texture.filter = (self.gl.LINEAR_MIPMAP_NEAREST, self.gl.LINEAR)
        texture.repeat_x = texture.repeat_y = repeat
        return texture
