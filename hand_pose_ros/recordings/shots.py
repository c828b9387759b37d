"""A moment's image messages, matched but not yet decoded."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry.arrays import Image
from hand_pose_ros.geometry.calibration.info import Size
from hand_pose_ros.recordings.camera_settings import CameraSettings
from hand_pose_ros.recordings.eyes import decode_eyes
from hand_pose_ros.recordings.images import eight_bits
from hand_pose_ros.recordings.recording import DEFAULT_FRAME_ID, Frame
from hand_pose_ros.recordings.rig_source import RigRecipe
from hand_pose_ros.stamps import stamp_to_ns


def stamp_of(message: Any) -> int:
    """A message's stamp in nanoseconds."""
    return stamp_to_ns(message.header.stamp)


def frame_of(message: Any) -> str:
    """A message's frame, without the leading slash of ROS 1."""
    return message.header.frame_id.lstrip("/") or DEFAULT_FRAME_ID


@dataclass(frozen=True, kw_only=True, eq=False)
class Shot:
    """It holds all that it needs, so it may be decoded later, on another thread, or never."""

    messages: tuple[Any, ...]
    """One for each topic, or the left one alone while the right eye has dropped out."""
    topics: tuple[str, ...]
    settings: CameraSettings
    recipe: RigRecipe
    absent_size: Size | None
    """The size that the right eye's images had, while it has dropped out."""
    report: Callable[[str | None], None]
    """Told why decoding failed, or None when it did not."""

    @property
    def header(self) -> Any:
        return self.messages[0].header

    @property
    def stamp_ns(self) -> int:
        return stamp_of(self.messages[0])

    @property
    def skew_ns(self) -> int:
        """The right stamp less the left one."""
        return stamp_of(self.messages[-1]) - self.stamp_ns

    def decode(self, index: int = 0) -> Frame:
        """Raises `InputError` for a bad image, and `CalibrationError` for a bad calibration."""
        try:
            frame = self._frame(index)
        except InputError as error:
            self.report(str(error))
            raise
        self.report(None)
        return frame

    def _frame(self, index: int) -> Frame:
        eyes = [eye for stream in range(len(self.messages)) for eye in self._eyes(stream)]
        images: tuple[Any, ...] = eight_bits(eyes[: len(self.recipe.infos)])
        sizes = tuple((image.shape[1], image.shape[0]) for image in images)
        if self.absent_size:
            images, sizes = (*images, None), (*sizes, self.absent_size)
        return Frame(
            index=index,
            stamp_ns=self.stamp_ns,
            images=images,
            rig=self.recipe.rig(sizes),
            frame_id=frame_of(self.messages[0]),
        )

    def _eyes(self, stream: int) -> tuple[Image, ...]:
        try:
            return decode_eyes(
                self.messages[stream], layout=self.settings.layout, mirrored=self.settings.mirrored
            )
        except InputError as error:
            raise InputError(f"{self.topics[stream]}: {error}") from None
