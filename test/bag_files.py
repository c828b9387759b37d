"""Bags of a camera's messages, in each form that recorders leave."""

import numpy as np
from drivers import STORE, image_message, info_message
from rosbags import rosbag1, rosbag2

from hand_pose_ros.geometry import Camera, Rig
from hand_pose_ros.geometry.calibration import camera_infos
from hand_pose_ros.recordings.bags.bag import ros1_types
from hand_pose_ros.recordings.recording import nominal_stamp_ns

CAMERA = Camera(width=64, height=48, fx=60, fy=60, cx=31.5, cy=23.5)
RIG = Rig.stereo(CAMERA, CAMERA, right_origin=np.array([0.06, 0, 0]), left_from_right=np.eye(3))
START_NS = 1_700_000_000 * 10**9
TOPICS = ("/left/image_raw", "/right/image_raw")


def noise(index):
    """A pair that does not compress, and differs from frame to frame."""
    return tuple(np.random.default_rng(index).integers(0, 256, (2, 48, 64), np.uint8))


def camera_messages(pairs, rig=RIG, *, topics=TOPICS, encoding="mono8", start_ns=START_NS):
    """(topic, message), with camera_info after each image as drivers send it."""
    for index, images in enumerate(pairs):
        stamp_ns = start_ns + nominal_stamp_ns(index)
        for topic, image, info in zip(topics, images, camera_infos(rig), strict=False):
            folder = topic.removesuffix("/compressed").rpartition("/")[0]
            yield topic, image_message(image, encoding, stamp_ns, "eye")
            yield f"{folder}/camera_info", info_message(info, stamp_ns, "eye")


def noise_messages(count, **options):
    return list(camera_messages(map(noise, range(count)), **options))


def write_bag(path, messages, *, storage="mcap", compression=None, first=0):
    """Messages are logged a millisecond apart, from the `first` on. Storage may also be ros1."""
    if storage == "ros1":
        store, writer = ros1_types(), rosbag1.Writer(path)
        if compression:
            writer.set_compression(writer.CompressionFormat[compression.upper()])
    else:
        plugin = rosbag2.StoragePlugin[storage.upper()]
        store, writer = STORE, rosbag2.Writer(path, version=9, storage_plugin=plugin)
        if compression:
            mode = rosbag2.CompressionMode[compression.upper()]
            writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for position, (topic, message) in enumerate(messages, start=first):
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            data = STORE.serialize_cdr(message, kind)
            data = STORE.cdr_to_ros1(data, kind) if storage == "ros1" else data
            writer.write(connections[topic], START_NS + position * 10**6, data)
    return path
