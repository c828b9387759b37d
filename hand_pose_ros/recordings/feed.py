"""From a camera's messages, live or out of a bag, to frames with their rig."""

from collections.abc import Sequence
from typing import Any

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry.calibration.info import Size
from hand_pose_ros.recordings.camera_settings import FIXED_AT_START, CameraSettings
from hand_pose_ros.recordings.images import image_size
from hand_pose_ros.recordings.pairing import QUEUE_LENGTH, Pairer
from hand_pose_ros.recordings.recording import DEFAULT_RATE
from hand_pose_ros.recordings.rig_source import RigRecipe, RigSource, info_topic
from hand_pose_ros.recordings.shots import Shot, frame_of, stamp_of
from hand_pose_ros.stamps import NANOSECONDS

__all__ = ["CameraFeed", "Shot", "info_topic"]

PATIENCE_NS = NANOSECONDS // 2
"""How long images wait for a calibration, and the left eye for the right."""
_MISSES = 3
"""How many images in a row an eye must miss to count as stopped."""


class CameraFeed:
    """Takes images, `camera_info` and TF in any order, and gives shots as they become whole.

    It reads no clock, so the same messages give the same shots live and from a bag.
    """

    def __init__(
        self, settings: CameraSettings, topics: Sequence[str], *, mono: bool = False
    ) -> None:
        """`topics` are the left and right image topics, or one: of one camera or a packed pair."""
        is_packed = settings.layout != "separate"
        self.topics = tuple(topics[: 1 if mono or is_packed else 2])
        if len(self.topics) == 2 and topics[0] == topics[1]:
            raise InputError(
                f"the left and the right topic are both {topics[0]}: "
                "if its images hold both eyes, set `layout`"
            )
        eye_count = 2 if is_packed and not mono else len(self.topics)
        self._settings = settings
        self._source = RigSource(settings, self.topics, eye_count=eye_count)
        self._pairer = Pairer[Any](slop=settings.sync_slop)
        self._frames: list[str | None] = [None] * len(self.topics)
        self._missed = [0] * len(self.topics)
        self._sizes: list[Size | None] = [None] * len(self.topics)
        self._held: list[tuple[Any, ...]] = []
        self._has_waited = False
        self._fault: str | None = None
        self.warning: str | None = None
        """What makes the latest shot less than was asked for."""

    @property
    def settings(self) -> CameraSettings:
        return self._settings

    @settings.setter
    def settings(self, settings: CameraSettings) -> None:
        for name in sorted(FIXED_AT_START):
            if getattr(settings, name) != getattr(self._settings, name):
                raise InputError(f"`{name}` cannot change while running")
        self._source.configure(settings)
        self._settings, self._pairer.slop = settings, settings.sync_slop

    @property
    def info_topics(self) -> tuple[str, ...]:
        """The `camera_info` topics that are needed, by eye."""
        return self._source.info_topics

    @property
    def uses_transforms(self) -> bool:
        """Whether the baseline comes, or may yet have to come, from TF."""
        return self._source.uses_transforms

    @property
    def is_holding(self) -> bool:
        """Whether images are waiting for their calibration."""
        return bool(self._held)

    @property
    def unpaired(self) -> int:
        """How many images found no partner."""
        return self._pairer.unpaired

    def add_image(self, stream: int, message: Any) -> list[Shot]:
        """Take an `Image` or `CompressedImage` from `topics[stream]`."""
        self._frames[stream] = frame_of(message)
        self._missed = [0 if i == stream else count + 1 for i, count in enumerate(self._missed)]
        messages = (message,) if len(self.topics) == 1 else self._pair(stream, message)
        if not messages:
            return []
        self._held.append(messages)
        waited_ns = abs(stamp_of(messages[0]) - stamp_of(self._held[0][0]))
        if waited_ns >= PATIENCE_NS or len(self._held) >= QUEUE_LENGTH:
            return self.stop_waiting()
        return self._release_if_ready()

    def add_info(self, eye: int, message: Any) -> list[Shot]:
        """Take a `CameraInfo` from `info_topics[eye]`."""
        self._source.add_info(eye, message)
        return self._release_if_ready()

    def add_transforms(self, message: Any) -> list[Shot]:
        """Take a `TFMessage`, static or not: a link's latest value counts."""
        self._source.transforms.add_message(message, static=True)
        return self._release_if_ready()

    def stop_waiting(self) -> list[Shot]:
        """The held shots, as they are: one camera's with a lens assumed, a pair's unusable."""
        self._has_waited |= self.is_holding
        return self._release()

    def waiting_for(self) -> str:
        """Why no frame comes, for a caller that has had none for a while."""
        silent = [t for t, frame in zip(self.topics, self._frames, strict=True) if frame is None]
        if silent:
            return f"no image has come on {' or '.join(silent)}"
        for stream, missed in enumerate(self._missed):
            if missed >= self._misses_allowed(stream) and not (stream and self._sizes[1]):
                return f"images come on {self.topics[1 - stream]}, but not on {self.topics[stream]}"
        if (skew_ns := self._pairer.nearest_skew_ns()) is not None:
            return self._explain_skew(skew_ns)
        if self._held and (lacks := self._recipe(self._sizes_of(self._held[-1])).lacks):
            return lacks
        return self._fault or f"images have stopped on {' and '.join(self.topics)}"

    def _pair(self, stream: int, message: Any) -> tuple[Any, ...] | None:
        if pair := self._pairer.add(stream, stamp_of(message), message):
            return pair
        # A right eye that never came is a mistake in the set-up, which going on would hide.
        if self._sizes[1] and self._missed[1] >= self._misses_allowed(1):
            self._pairer.forget(0)
            return (message,)
        return None

    def _misses_allowed(self, stream: int) -> float:
        """In images of the other eye."""
        own, other = (
            self._pairer.period_ns(eye) or NANOSECONDS / DEFAULT_RATE
            for eye in (stream, 1 - stream)
        )
        return max(_MISSES, round(max(PATIENCE_NS, _MISSES * own) / other))

    def _release_if_ready(self) -> list[Shot]:
        if not self._held:
            return []
        sizes = self._sizes_of(self._held[-1])
        recipe = self._recipe(sizes)
        if recipe.lacks:
            return self._release() if self._has_waited else []
        # After a change of resolution, the new camera_info may come just behind the image.
        outdated = any(
            last and size != last and size != info.image_size
            for size, last, info in zip(sizes, self._sizes, recipe.infos, strict=False)
        )
        return [] if outdated and self.info_topics else self._release()

    def _release(self) -> list[Shot]:
        held, self._held = self._held, []
        return [self._shot(messages) for messages in held]

    def _shot(self, messages: tuple[Any, ...]) -> Shot:
        self._sizes = self._sizes_of(messages)
        recipe = self._recipe(self._sizes)
        is_alone = len(messages) < len(self.topics)
        self.warning = None
        if is_alone:
            self.warning = f"images have stopped on {self.topics[1]}; using the left eye alone"
        elif len(recipe.infos) == 1 and not recipe.infos[0].is_calibrated:
            cause = recipe.lacks or "the camera is not calibrated"
            self.warning = f"assuming a typical lens, so distances are rough; {cause}"
        return Shot(
            messages=messages,
            topics=self.topics,
            settings=self._settings,
            recipe=recipe,
            absent_size=self._sizes[1] if is_alone else None,
            report=self._note_fault,
        )

    def _recipe(self, sizes: Sequence[Size | None]) -> RigRecipe:
        return self._source.recipe([frame or "" for frame in self._frames], sizes)

    def _sizes_of(self, messages: tuple[Any, ...]) -> list[Size | None]:
        """For each topic; the last one known where an image is absent or unreadable."""
        sizes = list(self._sizes)
        for stream, message in enumerate(messages):
            try:
                sizes[stream] = image_size(message)
            except InputError:
                continue  # decoding will report it
        return sizes

    def _note_fault(self, fault: str | None) -> None:
        self._fault = fault

    def _explain_skew(self, skew_ns: int) -> str:
        skew, slop = abs(skew_ns) / NANOSECONDS, self._settings.sync_slop
        advice = (
            "the cameras' clocks differ, or one leaves its stamps unset"
            if skew > 1
            else "synchronise the cameras, or raise `sync_slop` and accept worse depth in motion"
        )
        return (
            f"the stamps do not pair: the nearest on {self.topics[1]} is {skew:.4f} s "
            f"{'after' if skew_ns > 0 else 'before'} one on {self.topics[0]}, "
            f"and `sync_slop` is {slop:g} s; {advice}"
        )
