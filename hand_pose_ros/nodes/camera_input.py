"""A tracker's inputs: keeps a `CameraFeed` subscribed to whatever it needs."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rclpy.subscription import Subscription
from rclpy.validate_topic_name import validate_topic_name

from hand_pose_ros.errors import InputError
from hand_pose_ros.nodes.parameters import Parameters
from hand_pose_ros.nodes.running import steady_timer
from hand_pose_ros.nodes.subscriptions import (
    IMAGE_TYPES,
    INFO_TYPES,
    FollowingSubscription,
    visible_image_topics,
)
from hand_pose_ros.nodes.tf_listener import subscribe_to_tf
from hand_pose_ros.recordings.camera_settings import FIXED_AT_START, CameraSettings
from hand_pose_ros.recordings.feed import CameraFeed, Shot
from hand_pose_ros.recordings.presets import read_preset

_FOLLOW_PERIOD = 0.1
_HOLD_TICKS = 5
"""How many of those periods images may wait for their calibration."""


class CameraInput:
    def __init__(self, node: Node, *, preset: str, mono: bool) -> None:
        self._node, self._mono = node, mono
        settings = Parameters(
            node,
            CameraSettings,
            read_only=FIXED_AT_START,
            defaults=read_preset(preset),
            check=self._new_feed,
            on_change=lambda settings: setattr(self.feed, "settings", settings),
        )
        self.feed = self._new_feed(settings.value)
        self._images: list[FollowingSubscription] = []
        self._infos: dict[str, FollowingSubscription] = {}
        self._transforms: list[Subscription] = []
        self._ticks_held = 0

    def start(self, on_shot: Callable[[Shot], None]) -> None:
        self._on_shot = on_shot
        # The calibration first: whoever waits for a subscriber to its images then has both.
        self._follow_calibration()
        self._images = [
            FollowingSubscription(self._node, topic, IMAGE_TYPES, partial(self._on_image, stream))
            for stream, topic in enumerate(self.feed.topics)
        ]
        steady_timer(self._node, _FOLLOW_PERIOD, self._tick)

    def explain_silence(self) -> str:
        subscribed = ", ".join(map(str, [*self._images, *self._infos.values()]))
        visible = ", ".join(visible_image_topics(self._node)) or "none"
        return (
            f"waiting: {self.feed.waiting_for()}. Subscribed to {subscribed}. "
            f"Image topics in sight: {visible}."
        )

    def _new_feed(self, settings: CameraSettings) -> CameraFeed:
        names = ["image"] if self._mono else ["left/image", "right/image"]
        topics = list(map(self._resolve, names, [settings.left_topic, settings.right_topic]))
        return CameraFeed(settings, topics, mono=self._mono)

    def _resolve(self, name: str, parameter: str) -> str:
        """A remapping of the node's own name comes first, then the parameter or preset."""
        resolve = self._node.resolve_topic_name
        if not parameter or resolve(name) != resolve(name, only_expand=True):
            return resolve(name)
        try:
            validate_topic_name(parameter)
        except InvalidTopicNameException as error:
            raise InputError(str(error)) from None
        return resolve(parameter)

    def _tick(self) -> None:
        self._follow_calibration()
        for subscription in self._images:
            subscription.follow()
        self._ticks_held = self._ticks_held + 1 if self.feed.is_holding else 0
        if self._ticks_held > _HOLD_TICKS:
            self._pass_on(self.feed.stop_waiting())

    def _follow_calibration(self) -> None:
        for topic in self._infos.keys() - self.feed.info_topics:
            self._infos.pop(topic).close()
        for eye, topic in enumerate(self.feed.info_topics):
            if topic in self._infos:
                self._infos[topic].follow()
            else:
                on_info = partial(self._on_info, eye)
                self._infos[topic] = FollowingSubscription(self._node, topic, INFO_TYPES, on_info)

        # A robot's /tf is busy, so it is read only while the baseline may depend on it.
        if not self.feed.uses_transforms:
            while self._transforms:
                self._node.destroy_subscription(self._transforms.pop())
        elif not self._transforms:
            self._transforms = subscribe_to_tf(self._node, self._on_transforms)

    def _on_image(self, stream: int, message: Any) -> None:
        self._pass_on(self.feed.add_image(stream, message))

    def _on_info(self, eye: int, message: Any) -> None:
        self._pass_on(self.feed.add_info(eye, message))

    def _on_transforms(self, message: Any, *, static: bool) -> None:
        self._pass_on(self.feed.add_transforms(message))

    def _pass_on(self, shots: list[Shot]) -> None:
        if shots:
            self._ticks_held = 0
            self._on_shot(shots[-1])
