import shutil
from pathlib import Path

import pytest

from hand_pose_ros.recordings import open_recording
from hand_pose_ros.tracking import HandTracker, TrackerSettings
from training.__main__ import main
from training.finetune import labels

DEMO = Path(__file__).parents[2] / "demo"


@pytest.fixture
def unlabelled(tmp_path):
    return shutil.copytree(DEMO, tmp_path / "demo", ignore=shutil.ignore_patterns("truth.jsonl"))


def test_stereo_labels_give_weights_that_the_tracker_takes(unlabelled, tmp_path, capsys):
    out = tmp_path / "mine.safetensors"
    main(["finetune", str(unlabelled), "--out", str(out), "--set", "steps=3", "batch_size=4"])
    printed = capsys.readouterr().out
    assert "model-labelled in stereo" in printed
    assert "mm before" in printed
    with open_recording(DEMO) as recording:
        frame = next(iter(recording))
    assert (
        len(HandTracker(frame.rig, TrackerSettings(weights=str(out))).update(frame.images, 0)) == 1
    )


def test_one_camera_without_labels_is_refused_and_leaves_no_file(unlabelled, tmp_path):
    with pytest.raises(SystemExit, match="--truth"):
        main(["finetune", str(unlabelled), "--mono", "--out", str(tmp_path / "new")])
    assert not (tmp_path / "new").exists()


def test_too_few_labelled_frames_are_refused(tmp_path):
    truth = tmp_path / "few.jsonl"
    truth.write_text("".join((DEMO / "truth.jsonl").read_text().splitlines(keepends=True)[:5]))
    with pytest.raises(SystemExit, match=r"at least 50 frames.*got 5"):
        main(["finetune", str(DEMO), "--truth", str(truth), "--out", str(tmp_path / "new")])


def test_an_existing_file_is_not_overwritten(tmp_path):
    (tmp_path / "old").write_text("kept")
    with pytest.raises(SystemExit, match="exists already"):
        main(["finetune", str(DEMO), "--out", str(tmp_path / "old")])
    assert (tmp_path / "old").read_text() == "kept"


def test_a_long_recording_is_thinned_over_its_whole_length(monkeypatch):
    monkeypatch.setattr(labels, "MOST_FRAMES", 10)
    monkeypatch.setattr(labels, "_crops", lambda frame, _: [frame])
    kept = labels.crops_by_frame((index, ()) for index in range(100))
    assert kept == [[index] for index in range(0, 100, 16)]
