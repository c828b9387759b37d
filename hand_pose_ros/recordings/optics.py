"""The rig for images that come without a calibration of their own."""

from collections.abc import Sequence
from pathlib import Path

from hand_pose_ros.errors import CalibrationError
from hand_pose_ros.geometry import Rig
from hand_pose_ros.geometry.arrays import Image
from hand_pose_ros.geometry.calibration import read_calibration, rig_from_infos
from hand_pose_ros.geometry.calibration.info import Size
from hand_pose_ros.recordings.eyes import split_eyes
from hand_pose_ros.recordings.options import ReadOptions
from hand_pose_ros.recordings.recording import Frame


class Optics:
    """Makes frames of images, with a rig from calibration files or else an assumed lens."""

    def __init__(self, calibration: Sequence[Path], options: ReadOptions) -> None:
        self._infos = read_calibration(*calibration) if calibration else ()
        self._origin = " and ".join(map(str, calibration))
        self._options = options
        self._rigs: dict[tuple[Size, ...], Rig] = {}

    def calibrated_size(self) -> Size:
        """The size to ask a camera for: that of the calibrated images, packed as it sends them."""
        width, height = self._infos[0].width, self._infos[0].height
        return width * (1 if self._options.layout == "separate" else 2), height

    def frame(self, index: int, stamp_ns: int, images: Sequence[Image]) -> Frame:
        layout, mirrored = self._options.layout, self._options.mirrored
        split = [eye for one in images for eye in split_eyes(one, layout=layout, mirrored=mirrored)]
        eyes = tuple(split[: 1 if self._options.mono else 2])
        sizes = tuple((eye.shape[1], eye.shape[0]) for eye in eyes)
        if sizes not in self._rigs:
            self._rigs = {sizes: self._rig(sizes)}
        return Frame(index=index, stamp_ns=stamp_ns, images=eyes, rig=self._rigs[sizes])

    def _rig(self, sizes: tuple[Size, ...]) -> Rig:
        if len(sizes) == 2 and len(self._infos) < 2:
            raise CalibrationError(
                f"a stereo pair needs both eyes' calibrations, got {len(self._infos)}. "
                "Give --calibration LEFT.yaml RIGHT.yaml, or --mono for the left eye alone"
            )
        if not self._infos:
            return Rig.assumed(*sizes[0])
        try:
            return rig_from_infos(
                self._infos[: len(sizes)],
                image_sizes=sizes,
                rectified=bool(self._options.rectified),
                baseline=self._options.baseline,
            )
        except CalibrationError as error:
            raise CalibrationError(f"{self._origin}: {error}") from None
