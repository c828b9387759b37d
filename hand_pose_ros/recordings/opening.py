"""Tells the kinds of input apart."""

from pathlib import Path

from hand_pose_ros.errors import InputError
from hand_pose_ros.recordings.options import ReadOptions
from hand_pose_ros.recordings.recording import Recording


def open_recording(source: Path | str | int, options: ReadOptions | None = None) -> Recording:
    """Open a bag, a recording folder, a data set, a video, photos, or a camera by its number."""
    # Imported here, so that a node which only pairs and decodes images loads none of the readers.
    from hand_pose_ros.recordings.files import FileRecording
    from hand_pose_ros.recordings.live import LiveCamera

    options = options or ReadOptions()
    path = Path(str(source)).expanduser()
    if isinstance(source, int) or (str(source).isdecimal() and not path.exists()):
        return LiveCamera(int(str(source)), options)
    if not path.exists():
        raise InputError(f"{source} does not exist")
    if path.is_dir():
        return FileRecording.from_folder(path, options)
    return FileRecording([path], options)
