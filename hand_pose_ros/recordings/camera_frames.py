"""Just enough of TF to place one camera in the other's frame."""

from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.geometry.calibration import Placement

MAX_FRAMES = 10_000
"""Some nodes make a new frame for every object they see; the longest silent are forgotten."""


class FrameTree:
    """Each frame's latest transform to its parent."""

    def __init__(self) -> None:
        self._links: dict[str, tuple[str, Any]] = {}

    def add(self, message: Any) -> None:
        """Take a `TFMessage`."""
        for stamped in message.transforms:
            child = frame_name(stamped.child_frame_id)
            self._links.pop(child, None)
            self._links[child] = frame_name(stamped.header.frame_id), stamped.transform
            if len(self._links) > MAX_FRAMES:
                del self._links[next(iter(self._links))]

    def placement(self, left: str, right: str) -> Placement | None:
        """Where `right` is in `left`; None unless they are two frames that sound links join."""
        left_chain, right_chain = self._ancestry(left), self._ancestry(right)
        # The nearest common ancestor, so that a robot's motion never enters the result.
        common = next((frame for frame in left_chain if frame in right_chain), None)
        if common is None or left == right:
            return None
        with np.errstate(all="ignore"):
            try:
                common_from_left = self._compose(left_chain[: left_chain.index(common)])
                common_from_right = self._compose(right_chain[: right_chain.index(common)])
                return Placement.from_matrix(np.linalg.solve(common_from_left, common_from_right))
            except ValueError:  # a quaternion of zeros, which tf2 ignores as well
                return None

    def _ancestry(self, frame: str) -> list[str]:
        chain = {frame: None}
        while frame in self._links and (frame := self._links[frame][0]) not in chain:
            chain[frame] = None
        return list(chain)

    def _compose(self, frames: list[str]) -> Array:
        result = np.eye(4)
        for frame in frames:
            transform = self._links[frame][1]
            t, q = transform.translation, transform.rotation
            parent_from_frame = np.eye(4)
            parent_from_frame[:3, :3] = Rotation.from_quat([q.x, q.y, q.z, q.w]).as_matrix()
            parent_from_frame[:3, 3] = t.x, t.y, t.z
            result = parent_from_frame @ result
        return result


def frame_name(frame_id: str) -> str:
    """Without the leading slash of ROS 1."""
    return frame_id.removeprefix("/")
