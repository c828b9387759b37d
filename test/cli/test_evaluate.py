import json
from dataclasses import replace

import numpy as np
import pytest
from bag_files import START_NS, noise_messages, write_bag
from drivers import header, tf_message
from pose_examples import JOINTS, hand

from hand_pose_ros.recordings.pose_files import PoseWriter, read_poses
from hand_pose_ros.recordings.poses import PoseFrame
from hand_pose_ros.recordings.recording import nominal_stamp_ns


def write(path, frames):
    with PoseWriter(path) as writer:
        for poses in frames:
            writer.write(poses)
    return path


def moved(folder, path, millimetres, *, lose=()):
    """The truth as a tracker would give it that is this far off in depth."""

    def shifted(poses):
        shift = np.array([0, 0, millimetres / 1000])
        return replace(poses, hands=[replace(h, joints=h.joints + shift) for h in poses.hands])

    frames = read_poses(folder / "truth.jsonl")
    return write(path, (shifted(poses) for poses in frames if poses.frame not in lose))


@pytest.fixture
def scores(hand_pose):
    def scores(*arguments):
        status, printed, said = hand_pose("evaluate", *arguments, "--json", "-")
        assert status == 0, said
        return json.loads(printed)

    return scores


def test_the_tracker_is_scored_beside_another_run(hand_pose, folder, tmp_path):
    other = moved(folder, tmp_path / "<i>other.jsonl", 5)
    report, metrics = tmp_path / "report.html", tmp_path / "metrics.json"
    status, printed, _ = hand_pose(
        "evaluate", folder, "--compare", other, "--report", report, "--json", metrics
    )
    result = json.loads(metrics.read_text())
    assert status == 0
    assert 0 < result["fingertip_error_mm"] < 40
    assert result["time_ms"] > 0
    assert result["unfitted_bone_spread_mm"] > result["bone_spread_mm"]
    assert result["compared"]["fingertip_error_mm"] == pytest.approx(5)
    assert f"{result['fingertip_error_mm']:.1f} mm" in printed
    assert "&lt;i&gt;other.jsonl" in report.read_text()


@pytest.mark.parametrize(
    ("lose", "limits", "status"),
    [
        ((), ("--max-error", 5.1), 0),
        ((), ("--max-error", 4.9), 1),
        ((2,), ("--max-error", 5.1), 1),
        ((2,), ("--max-error", 5.1, "--min-found", 0.8), 0),
        ((2,), ("--min-found", 0.9), 1),
        ((), ("--min-found", 98), 2),
        ((), ("--max-error", "nan"), 2),
    ],
)
def test_limits_set_the_exit_status(hand_pose, folder, tmp_path, lose, limits, status):
    poses = moved(folder, tmp_path / "poses.jsonl", 5, lose=lose)
    assert hand_pose("evaluate", folder, "--poses", poses, *limits)[0] == status


def test_on_a_bag_stamps_line_poses_up_and_frame_numbers_do_without_them(scores, tmp_path):
    bag = write_bag(tmp_path / "take", noise_messages(4))
    truth = [PoseFrame(frame=n, hands=[hand((0, 0, 10 * n))]) for n in range(4)]
    # As from a live run that dropped two frames, and so counts them differently.
    poses = [
        PoseFrame(
            frame=n, stamp_ns=START_NS + nominal_stamp_ns(kept) + 100, hands=truth[kept].hands
        )
        for n, kept in enumerate((1, 3))
    ]
    files = write(tmp_path / "truth.jsonl", truth), write(tmp_path / "poses.jsonl", poses)
    result = scores(bag, "--truth", files[0], "--poses", files[1])
    assert (result["fingertip_error_mm"], result["hands_missed"]) == (0, 2)


def mocap_bag(path, start_ns):
    transforms = []
    for step in range(3):
        message = tf_message(("eye", "marker", tuple(JOINTS[0] + (0, 0, 0.007))))
        message.transforms[0].header = header(start_ns + step * 50_000_000, "eye")
        transforms.append(("/tf", message))
    return write_bag(path, noise_messages(3) + transforms)


def test_motion_capture_scores_the_joints_it_has_and_says_nothing_of_other_hands(scores, tmp_path):
    frames = [PoseFrame(frame=n, hands=[hand(), hand((-300, 0, 0), side="left")]) for n in range(3)]
    poses, bag = write(tmp_path / "poses.jsonl", frames), mocap_bag(tmp_path / "take", START_NS)
    result = scores(bag, "--truth-tf", "right_wrist=marker", "--poses", poses)
    assert result["joint_error_mm"] == pytest.approx(7)
    assert result["fingertip_error_mm"] is result["hands_invented"] is None


def test_truth_that_does_not_overlap_in_time_is_refused_with_both_ranges(hand_pose, tmp_path):
    bag = mocap_bag(tmp_path / "take", 5 * 10**9)
    stamped = write(tmp_path / "a.jsonl", [PoseFrame(frame=0, stamp_ns=5 * 10**9, hands=())])
    numbered = write(tmp_path / "b.jsonl", [PoseFrame(frame=50, hands=())])
    for truth, cause in (
        (("--truth-tf", "right_wrist=marker"), "TF has 'marker' from 5.000 to 5.100 s"),
        (("--truth", stamped), "a.jsonl is stamped from 5.000 to 5.000 s"),
        (("--truth", numbered), "b.jsonl has frames 50 to 50"),
    ):
        status, _, said = hand_pose("evaluate", bag, *truth)
        assert status == 2
        assert "does not overlap the images in time: they are frames 0 to 2, from 17" in said
        assert cause in said


def test_truth_in_millimetres_is_refused(hand_pose, folder, tmp_path):
    truth = write(tmp_path / "mm.jsonl", [PoseFrame(frame=0, hands=[hand(joints=JOINTS * 1000)])])
    status, _, said = hand_pose("evaluate", folder, "--truth", truth)
    assert (status, "must be in metres" in said) == (2, True)


def test_a_limit_on_the_error_without_truth_is_refused(hand_pose, bag):
    status, _, said = hand_pose("evaluate", bag, "--max-error", 10)
    assert (status, "needs truth" in said) == (2, True)
