"""Hands as ROS messages, in rclpy's classes for live topics or rosbags' for written bags."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hand_pose_ros.geometry import DepthSource, Hand, Side
from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.geometry.skeleton import BONES, JOINT_COUNT, JOINT_NAMES, TIPS, WRIST
from hand_pose_ros.stamps import NANOSECONDS

SIDE_CODES = {Side.LEFT: 1, Side.RIGHT: 2}
DEPTH_SOURCE_CODES = {DepthSource.STEREO: 1, DepthSource.HAND_SIZE: 2, DepthSource.ASSUMED_LENS: 3}
DEFAULT_TF_PREFIX = "human_"

_COLOURS = {Side.LEFT: (0.2, 0.6, 1.0), Side.RIGHT: (1.0, 0.55, 0.1)}
_LINE_LIST, _SPHERE_LIST = 5, 7
_ADD, _DELETE = 0, 2
_MARKER_PARTS = {"bones": (_LINE_LIST, 0.005), "joints": (_SPHERE_LIST, 0.011)}
_MARKER_LIFETIME = 1
"""Seconds, so that a hand does not hang in the view when the images stop."""


def first_of_each_side(hands: Sequence[Hand]) -> dict[Side, Hand]:
    """The longest-tracked hand of each side, given hands in the tracker's order."""
    return {hand.side: hand for hand in reversed(hands)}


class Messages:
    """Builds messages through `make(type_name, **fields)`, which fills in omitted fields."""

    def __init__(self, make: Callable[..., Any]) -> None:
        self._make = make
        self._marked: set[int] = set()

    def header(self, stamp_ns: int, frame_id: str) -> Any:
        sec, nanosec = divmod(stamp_ns, NANOSECONDS)
        stamp = self._make("builtin_interfaces/msg/Time", sec=sec, nanosec=nanosec)
        return self._make("std_msgs/msg/Header", stamp=stamp, frame_id=frame_id)

    def hand_array(self, header: Any, hands: Sequence[Hand]) -> Any:
        messages = [self._hand(hand) for hand in hands]
        return self._make("hand_pose_ros/msg/HandArray", header=header, hands=messages)

    def joints(self, header: Any, hand: Hand) -> Any:
        return self._make("geometry_msgs/msg/PoseArray", header=header, poses=self._poses(hand))

    def wrist(self, header: Any, hand: Hand) -> Any:
        pose = self._pose(hand.joints[WRIST].tolist(), hand.orientations[WRIST].tolist())
        return self._make("geometry_msgs/msg/PoseStamped", header=header, pose=pose)

    def tf(
        self,
        header: Any,
        hands: Sequence[Hand],
        *,
        prefix: str = DEFAULT_TF_PREFIX,
        all_joints: bool = False,
    ) -> Any:
        """The wrist and fingertips of each side's longest-tracked hand."""
        transforms = [
            self.transform(
                header,
                f"{prefix}{side}_{JOINT_NAMES[joint]}",
                hand.joints[joint],
                hand.orientations[joint],
            )
            for side, hand in first_of_each_side(hands).items()
            for joint in (range(JOINT_COUNT) if all_joints else (WRIST, *TIPS))
        ]
        return self._make("tf2_msgs/msg/TFMessage", transforms=transforms)

    def transform(self, header: Any, child: str, translation: Array, quaternion: Array) -> Any:
        transform = self._make(
            "geometry_msgs/msg/Transform",
            translation=self._vector(*translation.tolist()),
            rotation=self._quaternion(*quaternion.tolist()),
        )
        return self._make(
            "geometry_msgs/msg/TransformStamped",
            header=header,
            child_frame_id=child,
            transform=transform,
        )

    def markers(self, header: Any, hands: Sequence[Hand]) -> Any:
        """Each hand's skeleton, and deletions for the hands lost since the last call."""
        present = {hand.id for hand in hands}
        lost, self._marked = self._marked - present, present
        markers = [
            self._marker(header, part, hand_id, action=_DELETE)
            for hand_id in sorted(lost)
            for part in _MARKER_PARTS
        ]
        for hand in hands:
            joints = [self._point(*joint) for joint in hand.joints.tolist()]
            points = {"joints": joints, "bones": [joints[end] for end in BONES.flat]}
            red, green, blue = _COLOURS[hand.side]
            markers += [
                self._marker(
                    header,
                    part,
                    hand.id,
                    action=_ADD,
                    type=shape,
                    points=points[part],
                    scale=self._vector(size, size, size),
                    color=self._make("std_msgs/msg/ColorRGBA", r=red, g=green, b=blue, a=1.0),
                )
                for part, (shape, size) in _MARKER_PARTS.items()
            ]
        return self._make("visualization_msgs/msg/MarkerArray", markers=markers)

    def _marker(self, header: Any, part: str, hand_id: int, **fields: Any) -> Any:
        return self._make(
            "visualization_msgs/msg/Marker",
            header=header,
            ns=part,
            id=hand_id,
            pose=self._pose([0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0]),
            lifetime=self._make("builtin_interfaces/msg/Duration", sec=_MARKER_LIFETIME, nanosec=0),
            **fields,
        )

    def _hand(self, hand: Hand) -> Any:
        return self._make(
            "hand_pose_ros/msg/Hand",
            id=int(hand.id),
            side=SIDE_CODES[hand.side],
            score=float(hand.score),
            depth_source=DEPTH_SOURCE_CODES[hand.depth_source],
            joints=self._poses(hand),
            sigma=hand.sigma.astype(np.float32),
            pixels=hand.pixels.astype(np.float32).ravel(),
            angles=hand.angles.astype(np.float32),
        )

    def _poses(self, hand: Hand) -> list[Any]:
        return list(map(self._pose, hand.joints.tolist(), hand.orientations.tolist()))

    def _pose(self, position: list[float], orientation: list[float]) -> Any:
        return self._make(
            "geometry_msgs/msg/Pose",
            position=self._point(*position),
            orientation=self._quaternion(*orientation),
        )

    def _point(self, x: float, y: float, z: float) -> Any:
        return self._make("geometry_msgs/msg/Point", x=x, y=y, z=z)

    def _vector(self, x: float, y: float, z: float) -> Any:
        return self._make("geometry_msgs/msg/Vector3", x=x, y=y, z=z)

    def _quaternion(self, x: float, y: float, z: float, w: float) -> Any:
        return self._make("geometry_msgs/msg/Quaternion", x=x, y=y, z=z, w=w)


def hand_from_message(message: Any) -> Hand:
    """The inverse of an entry of `Messages.hand_array`; KeyError for a code that means nothing."""
    poses = [(pose.position, pose.orientation) for pose in message.joints]
    return Hand(
        id=message.id,
        side={code: side for side, code in SIDE_CODES.items()}[message.side],
        score=message.score,
        depth_source={code: kind for kind, code in DEPTH_SOURCE_CODES.items()}[
            message.depth_source
        ],
        joints=np.array([(at.x, at.y, at.z) for at, _ in poses]),
        orientations=np.array([(turn.x, turn.y, turn.z, turn.w) for _, turn in poses]),
        sigma=np.array(message.sigma, float),
        pixels=np.array(message.pixels, float).reshape(JOINT_COUNT, 2),
        angles=np.array(message.angles, float),
    )
