"""The rig for images that come without a calibration of their own."""

from collections.abc import Sequence
from pathlib import Path

from hand_pose_ros.errors import CalibrationError
from hand_pose_ros.geometry import Rig
from hand_pose_ros.geometry.arrays import Image
from hand_pose_ros.geometry.calibration import read_calibration, rig_from_infos
from hand_pose_ros.recordings.options import ReadOptions
from hand_pose_ros.recordings.recording import Frame


class Optics:
    """Makes frames of images, with a rig from calibration files or else an assumed lens."""

    def __init__(self, calibration: Sequence[Path], options: ReadOptions) -> None:
        self._infos = read_calibration(*calibration) if calibration else ()
        self._rectified = bool(options.rectified)
        self._rigs: dict[tuple[tuple[int, int], ...], Rig] = {}

    def frame(self, index: int, stamp_ns: int, images: tuple[Image, ...]) -> Frame:
        sizes = tuple((image.shape[1], image.shape[0]) for image in images)
        if sizes not in self._rigs:
            self._rigs = {sizes: self._rig(sizes)}
        return Frame(index=index, stamp_ns=stamp_ns, images=images, rig=self._rigs[sizes])

    def _rig(self, sizes: tuple[tuple[int, int], ...]) -> Rig:
        if len(sizes) == 2 and len(self._infos) < 2:
            raise CalibrationError(
                f"a stereo pair needs both eyes' calibrations, got {len(self._infos)}. "
                "Give --calibration LEFT.yaml RIGHT.yaml, or --mono for the left eye alone"
            )
        if not self._infos:
            return Rig.assumed(*sizes[0])
        infos = self._infos[: len(sizes)]
        return rig_from_infos(infos, image_sizes=sizes, rectified=self._rectified)
