"""Finds the camera among a bag's topics."""

import re
import shlex
from collections.abc import Mapping

from hand_pose_ros.errors import InputError
from hand_pose_ros.recordings.bags.parts import Topic
from hand_pose_ros.recordings.options import ReadOptions
from hand_pose_ros.recordings.rig_source import info_topic

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")

_EYE_WORDS = (
    ("left", "right"),
    ("Left", "Right"),
    ("infra1", "infra2"),
    ("fisheye1", "fisheye2"),
    ("cam0", "cam1"),
)
_NOT_A_LIMB = r"(?![_/]?(?i:arm|wrist|hand|gripper|shoulder))"
"""The cameras on a robot's left and right arms are not a pair."""
_NOT_A_CAMERA = re.compile(
    r"/(aligned_)?depth(_to_\w+|_registered)?(/|$)|/compressedDepth$|disparity|confidence"
    r"|/hands/(overlay|mask)(/|$)"
)


def camera_topics(topics: Mapping[str, Topic], options: ReadOptions) -> tuple[str, ...]:
    """The left and right image topics, or the only one."""
    images = [name for name, topic in topics.items() if topic.type in IMAGE_TYPES and topic.count]
    if not images:
        raise InputError(f"it has no images; its topics: {_listed(topics)}")
    left = _named(options.left_topic, images, topics) if options.left_topic else None
    if options.mono or options.layout != "separate":
        return (left or _only_camera(images)[0],)
    if options.right_topic:
        right = _named(options.right_topic, images, topics)
        left = left or next((name for name in images if right in _right_names(name)), None)
        if not left:
            raise InputError(f"--right-topic needs --left-topic; its images: {', '.join(images)}")
        return left, right
    found = _with_partner(left, images) if left else _only_camera(images)
    if len(found) == 1:
        _check_no_eye_is_missing(found[0], topics)
    return found


def _only_camera(images: list[str]) -> tuple[str, ...]:
    plain = [name for name in images if not _NOT_A_CAMERA.search(name)] or images
    plain = [
        n for n in plain if not n.endswith("/compressed") or n[: -len("/compressed")] not in plain
    ]
    cameras = [_with_partner(name, images) for name in sorted(plain)]
    rights = {camera[1] for camera in cameras if len(camera) == 2}
    cameras = [camera for camera in cameras if camera[0] not in rights]
    if len(cameras) == 1:
        return cameras[0]
    choices = [
        " ".join(
            f"--{eye}-topic {shlex.quote(name)}"
            for eye, name in zip(("left", "right"), camera, strict=False)
        )
        for camera in cameras
    ]
    raise InputError(
        "it has several cameras. Pick one, or pair two with --left-topic and --right-topic:\n  "
        + "\n  ".join(choices)
    )


def _with_partner(left: str, images: list[str]) -> tuple[str, ...]:
    return (left, *[name for name in _right_names(left) if name in images][:1])


def _right_names(left: str) -> list[str]:
    """What the other eye's topic might be, with the last of an eye's words changed or all."""
    bare = left.removesuffix("/compressed")
    names = [
        name
        for word, other in _EYE_WORDS
        for name in (
            re.sub(f"(.*){word}{_NOT_A_LIMB}", rf"\1{other}", bare),
            re.sub(f"{word}{_NOT_A_LIMB}", other, bare),
        )
        if name != bare
    ]
    endings = ("", "/compressed") if left == bare else ("/compressed", "")
    return [name + ending for name in names for ending in endings]


def _check_no_eye_is_missing(left: str, topics: Mapping[str, Topic]) -> None:
    for right in _right_names(left):
        if right in topics or info_topic(right) in topics.keys() - {info_topic(left)}:
            raise InputError(
                f"it has images on {left}, but none on {right}. "
                "Name another with --right-topic, or give --mono for the left eye alone"
            )


def _named(name: str, images: list[str], topics: Mapping[str, Topic]) -> str:
    absolute = "/" + name.strip().strip("/")
    for candidate in (name, absolute, f"{absolute}/compressed"):
        if candidate in images:
            return candidate
    if topic := topics.get(absolute):
        cause = f"holds {topic.type}, not images" if topic.count else "has no messages"
        raise InputError(f"{absolute} {cause}; its images: {', '.join(images)}")
    raise InputError(f"it has no topic {name}; its images: {', '.join(images)}")


def _listed(topics: Mapping[str, Topic]) -> str:
    return ", ".join(f"{name} ({topic.count} messages)" for name, topic in sorted(topics.items()))
