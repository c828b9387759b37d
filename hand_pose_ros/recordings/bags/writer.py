"""Results as a ROS 2 bag that carries its message definitions."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final, Self

from rosbags.rosbag2 import StoragePlugin, Writer

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import Hand
from hand_pose_ros.message_types import make_stored, serialise, typestore
from hand_pose_ros.messages import Messages

STORAGES = {".mcap": StoragePlugin.MCAP, ".db3": StoragePlugin.SQLITE3, "": StoragePlugin.MCAP}
"""By suffix. Without one, the bag is a folder as `ros2 bag record` leaves it."""

_TOPICS = {
    "/hands": "hand_pose_ros/msg/HandArray",
    "/hands/markers": "visualization_msgs/msg/MarkerArray",
    "/tf": "tf2_msgs/msg/TFMessage",
}
_METADATA_VERSION: Final = 8
"""The oldest that rosbags writes, so that the most distributions read it."""


class BagWriter:
    """The tracker's hands, markers and TF, each logged at its image's stamp."""

    def __init__(self, path: Path) -> None:
        if not path.suffix and path.exists():
            raise InputError(f"{path} exists, and a bag's folder is never replaced")
        self._closing = ExitStack()
        folder = path
        if path.suffix:
            scratch = TemporaryDirectory(dir=path.parent, prefix=".partial-")
            folder = Path(self._closing.enter_context(scratch), "bag")
        self._writer = Writer(
            folder, version=_METADATA_VERSION, storage_plugin=STORAGES[path.suffix.lower()]
        )
        self._writer.open()
        # An open MCAP file can be moved, and so is in its place even if this process is killed.
        if path.suffix.lower() == ".mcap":
            (folder / "bag.mcap").replace(path)
        elif path.suffix:
            self._closing.callback((folder / "bag.db3").replace, path)
        self._closing.callback(self._writer.close)
        self._connections = {
            topic: self._writer.add_connection(topic, message_type, typestore=typestore())
            for topic, message_type in _TOPICS.items()
        }
        self._messages = Messages(make_stored)

    def write(self, hands: Sequence[Hand], *, stamp_ns: int, frame_id: str) -> None:
        header = self._messages.header(stamp_ns, frame_id)
        messages = {"/hands": self._messages.hand_array(header, hands)}
        if hands:
            messages["/tf"] = self._messages.tf(header, hands)
        if (markers := self._messages.markers(header, hands)).markers:
            messages["/hands/markers"] = markers
        for topic, message in messages.items():
            self._writer.write(self._connections[topic], stamp_ns, serialise(message))

    def close(self) -> None:
        self._closing.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
