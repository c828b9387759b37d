from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import DepthSource, Rig, Side
from hand_pose_ros.geometry.arrays import norm, unit
from hand_pose_ros.geometry.skeleton import TIPS, bone_lengths, hand_length
from hand_pose_ros.recordings import open_recording
from hand_pose_ros.tracking import HandTracker, TrackerSettings

FRAME = 1 / 30


def read(folder, count=None):
    with open_recording(folder) as recording:
        images = [frame.images for frame in recording][:count]
        truth = recording.truth() or {}
        return recording.rig, images, [np.array(truth[i].hands[0].joints) for i in sorted(truth)]


@pytest.fixture(scope="module")
def demo():
    return read(Path(__file__).parents[2] / "demo", 60)


@pytest.fixture(scope="module")
def loaded_tracker(demo):
    return HandTracker(demo[0])


@pytest.fixture
def track(loaded_tracker):
    def run(rig, frames, **settings):
        loaded_tracker.settings = TrackerSettings(**settings)
        loaded_tracker.reset(rig)
        return [loaded_tracker.update(images, i * FRAME) for i, images in enumerate(frames)]

    return run


def tip_errors(results, truth):
    return np.array(
        [norm(h[0].joints - t)[TIPS].mean() for h, t in zip(results, truth, strict=False)]
    )


def test_a_stereo_hand_is_metric_rigid_and_keeps_its_id(track, demo, loaded_tracker):
    rig, frames, truth = demo
    results = track(rig, frames)
    assert len({(hand.id, hand.side, hand.depth_source) for [hand] in results}) == 1
    assert (results[0][0].side, results[0][0].depth_source) == (Side.RIGHT, DepthSource.STEREO)
    assert tip_errors(results, truth).mean() < 0.01  # Its bent fingers hide each other.
    assert (
        bone_lengths(np.array([hand.joints for [hand] in results[20:]])).std(axis=0).max() < 0.001
    )
    assert loaded_tracker.health.ok
    assert loaded_tracker.health.hand_length == pytest.approx(hand_length(truth[0]), rel=0.05)


def test_the_refiner_beats_the_init_net_alone(track, demo):
    rig, frames, truth = demo
    refined, plain = (tip_errors(track(rig, frames[:30], refine=r), truth) for r in (True, False))
    assert refined.mean() < 0.8 * plain.mean()


@pytest.mark.parametrize(("step", "side"), [(1, Side.RIGHT), (-1, Side.LEFT)])
def test_the_wrist_of_a_palm_that_faces_the_camera_has_y_pointing_away(track, demo, step, side):
    rig, frames, _ = demo
    [[hand]] = track(rig.left_only(), [[frames[0][0][:, ::step]]])
    _, y, z = Rotation.from_quat(hand.orientations[0]).as_matrix().T
    assert hand.side is side
    assert y[2] > 0.7
    assert np.allclose(z, unit(hand.joints[0] - hand.joints[9]), atol=0.01)


def test_one_camera_takes_depth_from_the_hand_length(track, demo):
    rig, frames, truth = demo
    results = track(
        rig.left_only(), [f[:1] for f in frames[:10]], hand_length=hand_length(truth[0])
    )
    [hand] = results[-1]
    assert hand.depth_source is DepthSource.HAND_SIZE
    assert hand.joints[0, 2] == pytest.approx(truth[9][0, 2], rel=0.1)


def test_a_hand_without_a_calibration_is_marked_and_less_certain(track, demo):
    rig, frames, _ = demo
    image = frames[0][0]
    [[assumed]] = track(Rig.assumed(*image.shape[1::-1]), [[image]])
    [[stereo]] = track(rig, frames[:1])
    assert assumed.depth_source is DepthSource.ASSUMED_LENS
    assert assumed.sigma.min() > 3 * np.median(stereo.sigma)


@pytest.mark.parametrize("covered", [0, 1])
def test_the_track_outlasts_a_covered_eye_and_says_that_it_is_not_stereo(track, demo, covered):
    rig, frames, truth = demo
    frames = [list(images) for images in frames]
    for images in frames[15:45]:
        images[covered] = np.full_like(images[covered], 20)
    results = track(rig, frames)
    assert len({hand.id for [hand] in results}) == 1
    assert {hand.depth_source for [hand] in results[15:45]} == {DepthSource.HAND_SIZE}
    assert {hand.depth_source for [hand] in results[46:]} == {DepthSource.STEREO}
    assert tip_errors(results, truth)[15:45].mean() < 0.04


def test_a_hand_is_reported_only_while_seen_and_keeps_its_id_over_a_short_gap(track, demo):
    rig, frames, _ = demo
    blank = [np.full_like(image, 90) for image in frames[0]]
    results = track(
        rig, [blank, *frames[:3], *[blank] * 5, *frames[8:10], *[blank] * 25, frames[0]]
    )
    assert [len(hands) for hands in results] == [0, 1, 1, 1, *[0] * 5, 1, 1, *[0] * 25, 1]
    assert results[1][0].id == results[9][0].id != results[-1][0].id


@pytest.mark.parametrize("arrival", [1, 2, 3, 4])
def test_a_second_hand_is_reported_within_200_ms_and_matched_across_the_eyes(track, demo, arrival):
    rig, frames, truth = demo
    left, right = frames[0]
    half = left.shape[1] // 2
    # Mirrored and exchanged, the two images show the other hand on the other side.
    both = [
        np.hstack([b[:, ::-1][:, :half], a[:, half:]]) for a, b in ((left, right), (right, left))
    ]
    first, second = track(rig, [frames[0]] * arrival + [both] * 6)[-1]
    assert (first.side, second.side) == (Side.RIGHT, Side.LEFT)
    assert second.depth_source is DepthSource.STEREO
    assert np.abs(second.joints[TIPS, 2] - truth[0][TIPS, 2]).mean() < 0.02


def test_a_jump_in_time_starts_a_new_track(track, demo, loaded_tracker):
    rig, frames, _ = demo
    [[first]] = track(rig, frames[:1])
    ids = [loaded_tracker.update(frames[0], stamp)[0].id for stamp in (0.0, 100.0, 5.0)]
    assert ids == [first.id, first.id + 1, first.id + 2]


def swapped(rig, images):
    return rig, images[::-1]


def rows_apart(rig, images):
    return rig, (images[0], np.roll(images[1], 14, axis=0))


def wide_baseline(rig, images):
    left, right = rig.eyes
    return Rig((left, replace(right, origin=right.origin * 2.54))), images


@pytest.mark.parametrize(
    ("fault", "words"), [(swapped, "swapped"), (rows_apart, "rows"), (wide_baseline, "baseline")]
)
def test_a_faulty_calibration_is_named_and_gives_no_stereo(
    track, demo, loaded_tracker, fault, words
):
    rig, frames, _ = demo
    results = track(fault(rig, frames[0])[0], [fault(rig, images)[1] for images in frames[:20]])
    assert {hand.depth_source for [hand] in results} == {DepthSource.HAND_SIZE}
    assert not loaded_tracker.health.ok
    assert words in loaded_tracker.health.message


def test_the_mask_covers_the_joints_and_little_else(track, demo, loaded_tracker):
    [[hand]] = track(demo[0], demo[1][:1])
    mask = loaded_tracker.mask()
    columns, rows = hand.pixels.round().astype(int).T
    assert mask[rows, columns].all()
    assert (mask > 0).mean() < 0.1


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda images: images[:1], "list of 2 images"),
        (lambda images: [image[:100] for image in images], "as calibrated"),
        (lambda images: [image / 255 for image in images], "uint8"),
    ],
)
def test_wrong_images_get_a_clear_error(track, demo, spoil, words):
    with pytest.raises(InputError, match=words):
        track(demo[0], [spoil(demo[1][0])])


def test_a_real_pair_is_within_12_mm(track, shared):
    rig, frames, truth = read(shared / "recordings" / "stb-pair")
    results = track(rig, frames)
    assert results[0][0].side is Side.LEFT
    assert tip_errors(results, truth)[0] < 0.012


def test_real_cameras_far_apart_keep_one_hand_without_the_refiner(track, shared):
    rig, frames, _ = read(shared / "recordings" / "two-webcams", 120)
    hands = [hand for [hand] in track(rig, frames)]
    assert len({hand.id for hand in hands}) == 1
    assert not any(hand.refined for hand in hands)
    assert hand_length(hands[-1].joints) == pytest.approx(0.185, rel=0.08)
