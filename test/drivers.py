"""The messages that camera drivers would publish for a clean image or pair."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

from hand_pose_ros.geometry.calibration import CameraInfo, camera_infos, write_calibration

STORE = get_typestore(Stores.ROS2_JAZZY)
BAYER = ("bayer_rggb", "bayer_bggr", "bayer_gbrg", "bayer_grbg")
LENS = (-0.12, 0.03, 0.0005, -0.0004, 0.0, 0.02, 0.01, 0.0)
"""A mild barrel distortion in the rational model."""


@dataclass
class Published:
    messages: list
    """(topic, rosbags message), calibration first. Topics are absolute."""
    parameters: dict = field(default_factory=dict)
    """What a user adds to the preset: the calibration files of a camera that publishes none."""


def make(kind, **fields):
    return STORE.types[kind.replace("/", "/msg/")](**fields)


def header(stamp_ns=0, frame="camera"):
    sec, nanosec = divmod(stamp_ns, 10**9)
    stamp = make("builtin_interfaces/Time", sec=sec, nanosec=nanosec)
    return make("std_msgs/Header", stamp=stamp, frame_id=frame)


def grey(image):
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def colour(image):
    return image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)


def samples(image, encoding, bits=16):
    """A grey or BGR image's samples in a ROS encoding; 16-bit ones use the low `bits`."""
    if encoding.endswith("16"):
        return samples(image, encoding.removesuffix("16") + "8").astype(np.uint16) << (bits - 8)
    if encoding in {"mono8", "8UC1"}:
        return grey(image)
    image = colour(image)
    if encoding.startswith("bayer"):
        mosaic = np.empty(image.shape[:2], np.uint8)
        for (row, column), letter in zip(np.ndindex(2, 2), encoding[6:10], strict=True):
            mosaic[row::2, column::2] = image[row::2, column::2, "bgr".index(letter)]
        return mosaic
    if encoding in {"nv12", "nv21"}:
        luma, chroma = np.split(cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420), [len(image)])
        u_and_v = chroma.reshape(2, -1)[:: 1 if encoding == "nv12" else -1]
        return np.vstack([luma, u_and_v.T.reshape(chroma.shape)])
    conversions = {
        "rgb8": cv2.COLOR_BGR2RGB,
        "rgba8": cv2.COLOR_BGR2RGBA,
        "bgra8": cv2.COLOR_BGR2BGRA,
        **dict.fromkeys(["yuv422", "uyvy"], cv2.COLOR_BGR2YUV_UYVY),
        **dict.fromkeys(["yuv422_yuy2", "yuyv"], cv2.COLOR_BGR2YUV_YUY2),
    }
    return image if encoding in {"bgr8", "8UC3"} else cv2.cvtColor(image, conversions[encoding])


def raw_message(array, encoding, stamp_ns=0, frame="camera", *, padding=0, big_endian=False):
    """An Image that holds these samples as they are."""
    ordered = np.ascontiguousarray(array, array.dtype.newbyteorder(">" if big_endian else "<"))
    rows = ordered.reshape(len(array), -1).view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=255)
    return make(
        "sensor_msgs/Image",
        header=header(stamp_ns, frame),
        height=len(array) * 2 // 3 if encoding.startswith("nv") else len(array),
        width=array.shape[1],
        encoding=encoding,
        is_bigendian=int(big_endian),
        step=rows.shape[1],
        data=rows.ravel(),
    )


def image_message(image, encoding, stamp_ns=0, frame="camera", *, bits=16, **layout):
    """An Image, or a CompressedImage for "jpeg", "png" and "png16"."""
    if encoding not in {"jpeg", "png", "png16"}:
        return raw_message(samples(image, encoding, bits), encoding, stamp_ns, frame, **layout)
    pixels = samples(image, "mono16", bits) if encoding == "png16" else image
    kind = encoding.removesuffix("16")
    data = cv2.imencode(f".{kind}", pixels)[1].ravel()
    # image_transport names the source's encoding, and stores BGR whatever that was.
    name = f"rgb8; {kind} compressed bgr8" if pixels.ndim == 3 else kind
    return make(
        "sensor_msgs/CompressedImage", header=header(stamp_ns, frame), format=name, data=data
    )


def info_message(info, stamp_ns=0, frame="camera"):
    x, y, width, height = info.roi
    return make(
        "sensor_msgs/CameraInfo",
        header=header(stamp_ns, frame),
        height=info.height,
        width=info.width,
        distortion_model=info.distortion_model,
        **{name: np.array(getattr(info, name), float) for name in "dkrp"},
        binning_x=info.binning[0],
        binning_y=info.binning[1],
        roi=make(
            "sensor_msgs/RegionOfInterest",
            x_offset=x,
            y_offset=y,
            height=height,
            width=width,
            do_rectify=False,
        ),
    )


def tf_message(*links):
    """A TFMessage of (parent, child, translation) or (parent, child, translation, rotation)."""

    def stamped(parent, child, translation, rotation=None):
        quaternion = Rotation.from_matrix(np.eye(3) if rotation is None else rotation).as_quat()
        transform = make(
            "geometry_msgs/Transform",
            translation=make("geometry_msgs/Vector3", **dict(zip("xyz", translation, strict=True))),
            rotation=make("geometry_msgs/Quaternion", **dict(zip("xyzw", quaternion, strict=True))),
        )
        return make(
            "geometry_msgs/TransformStamped",
            header=header(0, parent),
            child_frame_id=child,
            transform=transform,
        )

    return make("tf2_msgs/TFMessage", transforms=[stamped(*link) for link in links])


def with_tx(info, tx):
    return replace(info, p=(*info.p[:3], tx, *info.p[4:]))


def distorted(image, info):
    """The image as a lens with the info's distortion would have taken it."""
    k = np.reshape(info.k, (3, 3))
    pixels = np.indices(image.shape[1::-1], np.float32).T
    sources = cv2.undistortPoints(pixels.reshape(-1, 1, 2), k, np.array(info.d), P=k)
    return cv2.remap(image, sources.reshape(pixels.shape), None, cv2.INTER_CUBIC)


def _cameras(topics, frames, images, infos, encoding, stamp_ns, info_frames=None):
    calibrations = [
        (topic.rpartition("/")[0] + "/camera_info", info_message(info, stamp_ns, frame))
        for topic, info, frame in zip(topics, infos, info_frames or frames, strict=False)
    ]
    pictures = [
        (topic, image_message(image, encoding, stamp_ns, frame))
        for topic, image, frame in zip(topics, images, frames, strict=False)
    ]
    return Published(calibrations + pictures)


def realsense(images, rig, stamp_ns, folder=None):
    """The right camera's info names the left frame; its image names its own."""
    topics = [f"/camera/camera/infra{n}/image_rect_raw" for n in (1, 2)]
    frames = [f"camera_infra{n}_optical_frame" for n in (1, 2)]
    return _cameras(topics, frames, images, camera_infos(rig), "mono8", stamp_ns, frames[:1] * 2)


def zed(images, rig, stamp_ns, folder=None):
    topics = [f"/zed/zed_node/{eye}/color/rect/image" for eye in ("left", "right")]
    frames = [f"zed_{eye}_camera_frame_optical" for eye in ("left", "right")]
    infos = [
        replace(info, distortion_model="rational_polynomial", d=(0.0,) * 8)
        for info in camera_infos(rig)
    ]
    return _cameras(topics, frames, images, infos, "bgra8", stamp_ns)


def oak_d(images, rig, stamp_ns, folder=None):
    """Raw images through a distorting lens, with a positive Tx on the left camera."""
    topics = [f"/oak/{eye}/image_raw" for eye in ("left", "right")]
    frames = [f"oak_{eye}_camera_optical_frame" for eye in ("left", "right")]
    left, right = (
        replace(info, distortion_model="rational_polynomial", d=LENS) for info in camera_infos(rig)
    )
    infos = [with_tx(left, -right.p[3]), with_tx(right, 0.0)]
    raw = [distorted(image, info) for image, info in zip(images, infos, strict=True)]
    return _cameras(topics, frames, raw, infos, "mono8", stamp_ns)


def usb_cam(images, rig, stamp_ns, folder=None):
    """The left eye alone, calibrated if the rig is."""
    infos = camera_infos(rig.left_only())
    return _cameras(["/image_raw"], ["default_cam"], images, infos, "yuv422_yuy2", stamp_ns)


def usb_stereo(images, rig, stamp_ns, folder):
    message = image_message(np.hstack(images), "rgb8", stamp_ns, "default_cam")
    return _packed(message, rig, stamp_ns, folder)


def leap_motion(images, rig, stamp_ns, folder):
    both = np.dstack([grey(image) for image in images])
    return _packed(raw_message(both, "yuv422_yuy2", stamp_ns, "default_cam"), rig, stamp_ns, folder)


def _packed(message, rig, stamp_ns, folder):
    files = [folder / "left.yaml", folder / "right.yaml"]
    if not files[1].exists():
        write_calibration(rig, folder)
    unknown = CameraInfo(width=message.width, height=message.height, distortion_model="")
    messages = [("/camera_info", info_message(unknown, stamp_ns)), ("/image_raw", message)]
    return Published(messages, {"calibration": [str(file) for file in files]})


def stereo_image_proc(images, rig, stamp_ns, folder=None):
    """Rectified images, with infos that still tell of the raw cameras' lenses and tilt."""
    topics = [f"/{eye}/image_rect" for eye in ("left", "right")]
    infos = [
        replace(
            info,
            d=LENS[:5],
            k=(info.k[0] * 1.1, 0.0, info.k[2] + 9, 0.0, info.k[4] * 1.1, *info.k[5:]),
            r=tuple(Rotation.from_rotvec([tilt, 0.03, 0.01]).as_matrix().ravel()),
        )
        for info, tilt in zip(camera_infos(rig), (0.02, -0.02), strict=True)
    ]
    return _cameras(topics, ["stereo_optical"] * 2, images, infos, "mono8", stamp_ns)


DRIVERS = {
    driver.__name__: driver
    for driver in (realsense, zed, oak_d, usb_cam, usb_stereo, leap_motion, stereo_image_proc)
}
"""By preset. Each takes a rectified pair, its rig, a stamp and a folder for calibration files."""
