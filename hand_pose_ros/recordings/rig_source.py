"""Gathers a feed's calibration from files, `camera_info` and TF."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from hand_pose_ros.errors import CalibrationError
from hand_pose_ros.geometry import Rig
from hand_pose_ros.geometry.calibration import (
    CameraInfo,
    Placement,
    read_calibration,
    rectified_by_name,
    rig_from_infos,
    states_baseline,
)
from hand_pose_ros.geometry.calibration.info import Size, flat
from hand_pose_ros.recordings.camera_settings import CameraSettings
from hand_pose_ros.recordings.transforms import TransformError, TransformTree

UNCALIBRATED = CameraInfo()


def info_topic(image_topic: str) -> str:
    """The `camera_info` beside an image topic, compressed or not."""
    namespace, slash, _ = image_topic.removesuffix("/compressed").rpartition("/")
    return f"{namespace}{slash}camera_info"


@dataclass(frozen=True, kw_only=True)
class RigRecipe:
    """All that decides a rig but the images' sizes, as it stood at one moment."""

    origin: str
    """The files or topics that it comes from."""
    infos: tuple[CameraInfo, ...]
    rectified: bool | None
    baseline: float
    right_pose: Placement | None = None
    lacks: str | None = None
    """What has yet to come, in words."""

    def rig(self, sizes: tuple[Size, ...]) -> Rig:
        """The same object for as long as the recipe and the sizes are the same."""
        return _rig(self, sizes)


@lru_cache(maxsize=8)
def _rig(recipe: RigRecipe, sizes: tuple[Size, ...]) -> Rig:
    if recipe.lacks and len(recipe.infos) == 2:
        raise CalibrationError(recipe.lacks)
    try:
        return rig_from_infos(
            recipe.infos,
            image_sizes=sizes,
            rectified=recipe.rectified,
            right_pose=recipe.right_pose,
            baseline=recipe.baseline,
        )
    except CalibrationError as error:
        raise CalibrationError(f"{recipe.origin}: {error}") from None


class RigSource:
    def __init__(self, settings: CameraSettings, topics: Sequence[str], *, eye_count: int) -> None:
        self.transforms = TransformTree()
        self._topics, self._eye_count = topics, eye_count
        self._infos: list[list[CameraInfo]] = [[] for _ in range(eye_count)]
        self.configure(settings)

    def configure(self, settings: CameraSettings) -> None:
        """Take up new settings, or raise and keep the old."""
        files = read_calibration(*settings.calibration) if settings.calibration else ()
        is_packed = settings.layout != "separate"
        if len(files) < self._eye_count and (files or (is_packed and self._eye_count == 2)):
            cause = (
                f"{settings.calibration[0]} describes one camera"
                if files
                else f"the camera_info of an image with layout {settings.layout} describes neither"
            )
            raise CalibrationError(
                f"a stereo pair needs both eyes' calibrations, but {cause}: "
                "set `calibration` to the left and the right file, or to one that holds both"
            )
        self._settings, self._files = settings, files[: self._eye_count]
        self.info_topics = () if files or is_packed else tuple(map(info_topic, self._topics))
        self._origin = " and ".join(map(str, settings.calibration or self.info_topics))
        by_name = {rectified_by_name(topic) for topic in self._topics}
        self._rectified = settings.rectified
        if self._rectified is None and len(by_name) == 1:
            self._rectified = by_name.pop()

    def add_info(self, eye: int, message: Any) -> None:
        """Keeps the info before a change too, for images of the old size that are under way."""
        info, known = CameraInfo.from_message(message), self._infos[eye]
        if info not in known[-1:]:
            self._infos[eye] = [*known[-1:], info]

    @property
    def uses_transforms(self) -> bool:
        infos = self._files or [known[-1] for known in self._infos if known]
        if self._eye_count == 1 or self._settings.baseline:
            return False
        return len(infos) < 2 or not states_baseline(*infos)

    def recipe(self, frames: Sequence[str], sizes: Sequence[Size | None]) -> RigRecipe:
        """For images in these frames and of these sizes, one for each topic."""
        infos = self._files or tuple(map(self._info, range(self._eye_count), sizes))
        silent = [topic for eye, topic in enumerate(self.info_topics) if not self._infos[eye]]
        right_pose = lacks = None
        if len(set(self.info_topics)) < len(self.info_topics):
            lacks = (
                f"both eyes' calibrations would come on {self.info_topics[0]}: give each image "
                "topic a namespace of its own, or name calibration files in `calibration`"
            )
        elif silent:
            lacks = (
                f"no camera_info has come on {' or '.join(silent)}: "
                "publish it, or name calibration files in `calibration`"
            )
        elif self.uses_transforms and all(info.is_calibrated for info in infos):
            try:
                right_pose = self._placement(frames[0], self._settings.right_frame or frames[-1])
            except TransformError as error:
                lacks = (
                    f"the pair has no baseline: {self._origin} state none in Tx (P[3]), and "
                    f"{error}. Calibrate the cameras as a pair, publish TF between their optical "
                    "frames, or set `baseline` in metres"
                )
        return RigRecipe(
            origin=self._origin,
            infos=infos,
            rectified=self._rectified,
            baseline=self._settings.baseline,
            right_pose=right_pose,
            lacks=lacks,
        )

    def _info(self, eye: int, size: Size | None) -> CameraInfo:
        known = self._infos[eye] or [UNCALIBRATED]
        return next((info for info in reversed(known) if info.image_size == size), known[-1])

    def _placement(self, left: str, right: str) -> Placement:
        if left == right:
            raise TransformError(f"both images name the frame {left!r} (see `right_frame`)")
        transform = self.transforms.lookup(left, right)
        x, y, z = abs(transform.translation)
        # Between body frames, x forward, a pair side by side would pass for a stacked one.
        if x < max(y, z) and "optical" not in left:
            raise TransformError(
                f"TF puts {right!r} at {transform.translation.round(4).tolist()} in {left!r}, "
                "which does not look like an optical frame (x right, y down)"
            )
        return Placement(flat(transform.translation), flat(transform.rotation))
