"""What a driver or a file says about one camera, before it is interpreted."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

type Numbers = tuple[float, ...]
type Size = tuple[int, int]
"""Width and height."""

IDENTITY = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)

_USB_CAM_SAMPLE = (438.783, 305.593, 437.303, 243.738)
"""fx, cx, fy and cy of the file that usb_cam's stock parameters load for any camera."""


def flat(values: ArrayLike) -> Numbers:
    return tuple(np.asarray(values, dtype=float).ravel().tolist())


@dataclass(frozen=True)
class Placement:
    """Where the right camera is in the left one's optical frame."""

    origin: Numbers
    left_from_right: Numbers = IDENTITY


@dataclass(frozen=True, kw_only=True)
class CameraInfo:
    """The fields of `sensor_msgs/CameraInfo`, matrices row by row; zero means not given."""

    width: int = 0
    height: int = 0
    distortion_model: str = "plumb_bob"
    d: Numbers = ()
    k: Numbers = (0.0,) * 9
    r: Numbers = IDENTITY
    p: Numbers = (0.0,) * 12
    binning: tuple[int, int] = (0, 0)
    roi: tuple[int, int, int, int] = (0, 0, 0, 0)
    """x and y offset, width and height, in unbinned pixels."""
    placement: Placement | None = None
    """For the right camera of a file that states its pose in place of R and P."""
    name: str = field(default="", compare=False)
    """The file's camera name, or the message's frame."""

    @classmethod
    def from_message(cls, message: Any) -> Self:
        """From an rclpy or rosbags message of ROS 2, or of ROS 1, whose matrices are capitals."""
        names = "dkrp" if hasattr(message, "k") else "DKRP"
        d, k, r, p = (flat(getattr(message, name)) for name in names)
        roi = message.roi
        return cls(
            width=int(message.width),
            height=int(message.height),
            distortion_model=message.distortion_model,
            d=d,
            k=k,
            r=r,
            p=p,
            binning=(int(message.binning_x), int(message.binning_y)),
            roi=(int(roi.x_offset), int(roi.y_offset), int(roi.width), int(roi.height)),
            name=message.header.frame_id,
        )

    @property
    def is_calibrated(self) -> bool:
        """An uncalibrated driver publishes zeros, or a sample that is no camera's."""
        if tuple(round(self.k[i], 3) for i in (0, 2, 4, 5)) == _USB_CAM_SAMPLE:
            return False
        return self.k[0] != 0 or self.has_projection

    @property
    def has_projection(self) -> bool:
        return self.p[0] != 0

    @property
    def window(self) -> Size:
        """The size of the region of interest, or else of the whole image, before binning."""
        return self.roi[2] or self.width, self.roi[3] or self.height

    @property
    def image_size(self) -> Size:
        """The size of the images that this info describes."""
        (width, height), (bin_x, bin_y) = self.window, self.binning
        return width // max(bin_x, 1), height // max(bin_y, 1)
