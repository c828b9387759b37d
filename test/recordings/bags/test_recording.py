import shutil

import numpy as np
import pytest
from bag_files import RIG, START_NS, TOPICS, noise, noise_messages, write_bag
from drivers import DRIVERS, image_message, tf_message

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry.calibration import write_calibration
from hand_pose_ros.recordings import ReadOptions, open_recording


def read(path, **options):
    with open_recording(path, ReadOptions(**options)) as recording:
        return list(recording)


def assert_is_noise(frames, count):
    assert [frame.index for frame in frames] == list(range(count))
    for frame in frames:
        np.testing.assert_array_equal(frame.images, noise(frame.index))
        assert frame.rig.baseline == pytest.approx(0.06)


def without(messages, ending):
    return [(topic, message) for topic, message in messages if not topic.endswith(ending)]


@pytest.mark.parametrize(
    ("storage", "compression"),
    [
        *(("mcap", mode) for mode in (None, "storage", "file", "message")),
        *(("sqlite3", mode) for mode in (None, "file", "message")),
        *(("ros1", mode) for mode in (None, "bz2", "lz4")),
    ],
)
def test_every_storage_and_compression_gives_the_same_frames(
    tmp_path, caplog, storage, compression
):
    path = tmp_path / ("take.bag" if storage == "ros1" else "take")
    write_bag(path, noise_messages(4), storage=storage, compression=compression)
    with open_recording(path) as recording:
        frames = list(recording)
        assert (recording.frame_count, recording.rate) == (4, 30)
    assert_is_noise(frames, 4)
    assert (frames[3].stamp_ns, frames[3].frame_id) == (START_NS + 100_000_000, "eye")
    assert not caplog.text


@pytest.mark.parametrize(("storage", "suffix"), [("mcap", "mcap"), ("sqlite3", "db3")])
def test_a_bags_file_is_read_by_itself_under_any_name(tmp_path, caplog, storage, suffix):
    bag = write_bag(tmp_path / "take", noise_messages(2), storage=storage)
    assert_is_noise(read(bag / "metadata.yaml"), 2)
    assert_is_noise(read((bag / f"take.{suffix}").rename(tmp_path / f"50% #1?.{suffix}")), 2)
    assert not caplog.text


@pytest.mark.parametrize(
    ("storage", "suffix"), [("mcap", "mcap"), ("sqlite3", "db3"), ("ros1", "bag")]
)
def test_a_split_bag_is_one_recording_even_where_a_pair_is_split(tmp_path, storage, suffix):
    messages, folder = noise_messages(9), tmp_path / "take"
    folder.mkdir()
    for number in range(12):
        part = tmp_path / f"take_{number}.{suffix}"
        write_bag(part, messages[3 * number : 3 * number + 3], storage=storage, first=3 * number)
        shutil.move(
            part if storage == "ros1" else next(part.glob(f"*.{suffix}")), folder / part.name
        )
    assert_is_noise(read(folder), 9)


def test_a_part_that_the_metadata_lists_and_the_folder_lacks_is_named(tmp_path, caplog):
    bag = write_bag(tmp_path / "take", noise_messages(2))
    metadata = bag / "metadata.yaml"
    metadata.write_text(metadata.read_text().replace("  - take.mcap", "  - take.mcap\n  - b.mcap"))
    (bag / "results.mcap").touch()
    assert_is_noise(read(bag), 2)
    assert "b.mcap is missing" in caplog.text


def test_a_folder_of_unrelated_bags_is_not_joined(tmp_path):
    for name in ("monday.bag", "tuesday.bag"):
        write_bag(tmp_path / name, noise_messages(1), storage="ros1")
    with pytest.raises(InputError, match=r"several bags.*monday\.bag, tuesday\.bag"):
        read(tmp_path)


def test_compressed_images_are_found_and_decoded(tmp_path):
    topics = [f"{topic}/compressed" for topic in TOPICS]
    bag = write_bag(tmp_path / "take", noise_messages(2, topics=topics, encoding="png"))
    assert_is_noise(read(bag), 2)


@pytest.mark.parametrize("name", ["realsense", "zed", "oak_d", "stereo_image_proc"])
def test_a_drivers_pair_is_found_without_options(tmp_path, name):
    bag = write_bag(tmp_path / "take", DRIVERS[name](noise(0), RIG, START_NS).messages)
    (frame,) = read(bag)
    assert frame.rig.baseline == pytest.approx(0.06)


def test_images_before_a_late_calibration_are_not_lost(tmp_path):
    messages = noise_messages(40)
    bag = write_bag(tmp_path / "take", without(messages, "info") + without(messages[-4:], "raw"))
    assert_is_noise(read(bag), 40)


@pytest.mark.parametrize(("storage", "name"), [("mcap", "take"), ("ros1", "take.bag")])
def test_a_baseline_may_come_from_tf(tmp_path, storage, name):
    messages = noise_messages(2)
    for topic, message in messages:
        message.header.frame_id = f"{topic.split('/')[1]}_optical"
        if topic.endswith("info"):
            message.p[3] = 0.0
    link = tf_message(("left_optical", "right_optical", (0.06, 0.0, 0.0)))
    bag = write_bag(tmp_path / name, [*messages, ("/tf_static", link)], storage=storage)
    assert_is_noise(read(bag), 2)


def test_a_missing_calibration_is_named_and_files_stand_in_for_it(tmp_path):
    bag = write_bag(tmp_path / "take", without(noise_messages(2), "right/camera_info"))
    with pytest.raises(InputError, match="no camera_info has come on /right/camera_info"):
        read(bag)
    write_calibration(RIG, tmp_path)
    assert_is_noise(read(bag, calibration=[tmp_path / "left.yaml", tmp_path / "right.yaml"]), 2)


def test_one_camera_without_a_calibration_gets_an_assumed_lens_and_a_warning(tmp_path, caplog):
    (frame,) = read(
        write_bag(tmp_path / "take", [("/image_raw", image_message(noise(0)[0], "mono8"))])
    )
    assert not frame.rig.eyes[0].camera.calibrated
    assert "assuming a typical lens" in caplog.text


def test_eyes_whose_stamps_never_pair_are_explained(tmp_path):
    left = noise_messages(3, topics=TOPICS[:1])
    right = noise_messages(3, topics=TOPICS[1:], start_ns=START_NS + 5 * 10**9)
    with pytest.raises(InputError, match="gives no frame: the stamps do not pair"):
        read(write_bag(tmp_path / "take", left + right))


def test_a_damaged_image_is_left_out_and_the_others_keep_their_numbers(tmp_path, caplog):
    messages = noise_messages(3)
    messages[4][1].data = messages[4][1].data[:10]
    assert [frame.index for frame in read(write_bag(tmp_path / "take", messages))] == [0, 2]
    assert "frame 1 is left out: /left/image_raw" in caplog.text
