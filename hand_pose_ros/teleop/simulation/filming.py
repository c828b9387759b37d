"""A video of the simulation, drawn on a thread of its own so that the physics keeps its pace."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import cv2
import mujoco
import numpy as np

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry.arrays import Array, Image
from hand_pose_ros.recordings.video import VideoWriter

RATE = 25
WIDTH, HEIGHT = 640, 480
INSET_SIZE = 220


class Film:
    def __init__(self, model: mujoco.MjModel, path: Path) -> None:
        if not path.parent.is_dir():
            raise InputError(f"expected the video's folder to exist, got {path}")
        self._writer = VideoWriter(path, RATE)
        self._model, self._data = model, mujoco.MjData(model)
        self._frames = 0
        # An OpenGL context belongs to the thread that made it.
        self._thread = ThreadPoolExecutor(1)
        self._renderer = self._thread.submit(mujoco.Renderer, model, HEIGHT, WIDTH).result()
        self._drawing: Future[None] | None = None

    def offer(self, data: mujoco.MjData, inset: Image | None) -> None:
        """Where drawing cannot keep up, pictures repeat, so that the video keeps its time."""
        due = int(data.time * RATE) - self._frames
        if due < 1 or (self._drawing and not self._drawing.done()):
            return
        if self._drawing:
            self._drawing.result()
        self._frames += due
        self._drawing = self._thread.submit(self._draw, data.qpos.copy(), inset, due)

    def close(self) -> None:
        self._thread.submit(self._renderer.close)
        self._thread.shutdown()
        self._writer.close()

    def _draw(self, positions: Array, inset: Image | None, repeats: int) -> None:
        self._data.qpos = positions
        mujoco.mj_forward(self._model, self._data)
        self._renderer.update_scene(self._data)
        picture = cv2.cvtColor(self._renderer.render(), cv2.COLOR_RGB2BGR)
        if inset is not None:
            scale = INSET_SIZE / max(inset.shape)
            small = cv2.resize(inset, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            picture[: small.shape[0], -small.shape[1] :] = np.atleast_3d(small)
        for _ in range(repeats):
            self._writer.write(picture)
