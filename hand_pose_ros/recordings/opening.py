"""Tells the kinds of input apart."""

from pathlib import Path

from hand_pose_ros.errors import InputError
from hand_pose_ros.recordings.bags.files import bag_files, is_bag_file
from hand_pose_ros.recordings.options import ReadOptions
from hand_pose_ros.recordings.recording import Recording


def open_recording(source: Path | str | int, options: ReadOptions | None = None) -> Recording:
    """Open a bag, a recording folder, a data set, a video, photos, or a camera by its number."""
    # Imported here, so that `--help` and the live nodes load none of the readers.
    from hand_pose_ros.recordings.datasets import open_dataset
    from hand_pose_ros.recordings.files import FileRecording, holds_images
    from hand_pose_ros.recordings.live import LiveCamera

    options = options or ReadOptions()
    path = Path(str(source)).expanduser()
    if isinstance(source, int) or (str(source).isdecimal() and not path.exists()):
        return LiveCamera(int(str(source)), options)
    if not path.exists():
        raise InputError(f"{source} does not exist")
    if path.name == "metadata.yaml":
        path = path.parent
    if dataset := open_dataset(path, options):
        return dataset
    # Results may have been written into a folder of images, and a screenshot into a bag's.
    is_listed = (path / "metadata.yaml").exists()
    is_bag_folder = path.is_dir() and bag_files(path) and (is_listed or not holds_images(path))
    if is_bag_folder or is_bag_file(path):
        from hand_pose_ros.recordings.bags.recording import BagRecording

        return BagRecording(path, options)
    if path.is_dir():
        return FileRecording.from_folder(path, options)
    return FileRecording([path], options)
