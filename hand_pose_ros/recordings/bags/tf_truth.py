"""Truth from a bag's TF frames, as motion capture publishes them."""

import math
from collections.abc import Collection, Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import Side
from hand_pose_ros.geometry.skeleton import JOINT_COUNT, JOINT_NAMES
from hand_pose_ros.recordings.bags.bag import Bag
from hand_pose_ros.recordings.poses import HandRecord, PoseFrame
from hand_pose_ros.recordings.recording import Frame
from hand_pose_ros.recordings.transforms import TransformError, TransformTree

MAX_GAP = 0.1
"""Seconds. Across a longer loss of its markers, a hand's path is not known."""

_JOINTS = {
    f"{side}_{name}": (side, joint) for side in Side for joint, name in enumerate(JOINT_NAMES)
}


class TfTruth:
    """Each joint's frame, interpolated to an image's stamp and seen from the image's frame."""

    def __init__(self, bag: Bag, names: Sequence[str]) -> None:
        """`names` are prefixes of frames named as the tracker's are, or `joint=frame` pairs."""
        self._tree = TransformTree()
        for topic, _, message in bag.messages(["/tf", "/tf_static"]):
            self._tree.add_message(message, static=topic == "/tf_static")
        if not self._tree.frames:
            raise InputError(f"{bag.path} has no transforms on /tf or /tf_static")
        self._frames = {
            _JOINTS[joint]: frame
            for name in names
            for joint, frame in _joint_frames(name, self._tree.frames).items()
        }
        self.why_none = ""
        """Why the last joint that had no truth had none."""

    def __call__(self, frame: Frame) -> PoseFrame | None:
        hands = tuple(hand for side in Side if (hand := self._hand(side, frame)))
        return PoseFrame(frame=frame.index, hands=hands, exhaustive=False) if hands else None

    def _hand(self, side: Side, frame: Frame) -> HandRecord | None:
        joints = np.full((JOINT_COUNT, 3), math.nan)
        orientations = np.full((JOINT_COUNT, 4), math.nan)
        for (own_side, joint), name in self._frames.items():
            if own_side is not side:
                continue
            try:
                pose = self._tree.lookup(frame.frame_id, name, frame.stamp_ns, max_gap=MAX_GAP)
            except TransformError as error:
                self._tree.lookup(frame.frame_id, name)  # frames that never join are a mistake
                self.why_none = str(error)
                continue
            joints[joint] = pose.translation
            orientations[joint] = Rotation.from_matrix(pose.rotation).as_quat()
        if np.isnan(joints).all():
            return None
        return HandRecord(side=side, joints=joints, orientations=orientations)


def _joint_frames(name: str, frames: Collection[str]) -> dict[str, str]:
    joint, is_pair, frame = name.partition("=")
    if is_pair and joint not in _JOINTS:
        raise InputError(f"expected a joint such as right_wrist or left_index_tip, got {joint!r}")
    prefixes = (name, f"{name}_", f"{name}/")
    wanted = [(joint, frame)] if is_pair else [(j, p + j) for p in prefixes for j in _JOINTS]
    found = {joint: frame for joint, frame in wanted if frame.lstrip("/") in frames}
    if not found:
        sought = frame if is_pair else f"such as {name}right_wrist"
        raise InputError(f"the bag's TF has no frame {sought}; it has {', '.join(sorted(frames))}")
    return found
