"""Video files, through PyAV."""

import logging
from collections.abc import Generator
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import cv2
import numpy as np

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry.arrays import Image
from hand_pose_ros.geometry.calibration.info import Size
from hand_pose_ros.recordings.recording import DEFAULT_RATE
from hand_pose_ros.stamps import NANOSECONDS

log = logging.getLogger(__name__)

VIDEO_SUFFIXES = (".mp4", ".mkv", ".mov", ".avi", ".webm", ".m4v")
H264_SUFFIXES = (".mp4", ".mkv", ".mov", ".avi")


class VideoReader:
    """A video's frames, upright, each with its time since the first."""

    def __init__(self, path: Path) -> None:
        self.path, self.files = path, [path]
        with self._open() as container:
            if not container.streams.video:
                raise InputError(f"{path} holds no video")
            stream = container.streams.video[0]
            self.rate = float(stream.average_rate or stream.guessed_rate or DEFAULT_RATE)
            self.count = stream.frames or None

    def __iter__(self) -> Generator[tuple[int, Image]]:
        start, stamp_ns, count = None, -1, 0
        with self._open() as container:
            try:
                for frame in container.decode(video=0):
                    time = (frame.pts or 0) * (frame.time_base or Fraction()) * NANOSECONDS
                    start = time if start is None else start
                    # Phones vary their rate, so the file's own times count wherever it has them.
                    own = round(time - start)
                    stamp_ns = own if own > stamp_ns else stamp_ns + round(NANOSECONDS / self.rate)
                    image = np.rot90(frame.to_ndarray(format="bgr24"), round(frame.rotation / 90))
                    yield stamp_ns, np.ascontiguousarray(image)
                    count += 1
            except av.FFmpegError as error:
                log.warning("%s is damaged after %d frames: %s", self.path, count, error.strerror)
        if not count:
            raise InputError(f"{self.path} holds no frame that can be decoded")

    def _open(self) -> av.container.InputContainer:
        try:
            # An absolute path cannot be taken for an address, whatever colons the name holds.
            return av.open(str(self.path.absolute()))
        except av.FFmpegError as error:
            raise InputError(f"cannot read {self.path} as a video: {error.strerror}") from None


class VideoWriter:
    """H.264 that browsers play. Images are fitted into `size`, by default the first one's."""

    def __init__(
        self, path: Path | str, rate: float, *, size: Size | None = None, quality: int = 20
    ) -> None:
        """`quality` is x264's rate factor: lower is better and larger."""
        path = Path(path)
        if path.suffix.lower() not in H264_SUFFIXES:
            raise InputError(f"a video's name must end in {', '.join(H264_SUFFIXES)}, got {path}")
        self._container = av.open(str(path.absolute()), "w")
        self._stream = self._container.add_stream(
            "libx264",
            rate=Fraction(rate).limit_denominator(1001),
            options={"crf": str(quality), "preset": "veryfast"},
        )
        self._wanted_size = size
        self._size: Size | None = None

    def write(self, image: Image) -> None:
        if self._size is None:
            width, height = self._wanted_size or image.shape[1::-1]
            self._size = width + width % 2, height + height % 2  # 4:2:0 needs even sides
            codec = self._stream.cctx
            codec.width, codec.height, codec.pix_fmt = *self._size, "yuv420p"
        frame = av.VideoFrame.from_ndarray(
            _fitted(image, *self._size), format="gray" if image.ndim == 2 else "bgr24"
        )
        self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        if self._size is not None:
            self._container.mux(self._stream.encode())
            self._size = None
        self._container.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _fitted(image: Image, width: int, height: int) -> Image:
    scale = min(width / image.shape[1], height / image.shape[0])
    if not (0 <= width - image.shape[1] <= 1 and 0 <= height - image.shape[0] <= 1):
        size = max(1, int(image.shape[1] * scale)), max(1, int(image.shape[0] * scale))
        image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    rows, columns = height - image.shape[0], width - image.shape[1]
    top, left = rows // 2, columns // 2
    return cv2.copyMakeBorder(image, top, rows - top, left, columns - left, cv2.BORDER_CONSTANT)
