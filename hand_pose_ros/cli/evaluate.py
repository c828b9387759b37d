"""`hand-pose evaluate`."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from hand_pose_ros.cli import INTERRUPTED
from hand_pose_ros.cli.outputs import STANDARD_OUTPUT, check_outputs
from hand_pose_ros.cli.session import Session
from hand_pose_ros.errors import InputError
from hand_pose_ros.evaluation.labels import FileLabels, Labels
from hand_pose_ros.evaluation.limits import Limits
from hand_pose_ros.evaluation.metrics import text_table
from hand_pose_ros.evaluation.report import render_report
from hand_pose_ros.evaluation.running import track
from hand_pose_ros.evaluation.scoring import Run
from hand_pose_ros.recordings import Frame, Recording
from hand_pose_ros.recordings.bags.recording import BagRecording
from hand_pose_ros.recordings.bags.tf_truth import TfTruth
from hand_pose_ros.recordings.poses import HandRecord

FAILED = 1

_PICTURES = 8


def run(arguments: Namespace) -> int:
    limits = Limits(max_error_mm=arguments.max_error, min_found=arguments.min_found)
    prints_json = arguments.json == STANDARD_OUTPUT
    with Session(arguments) as session:
        recording = session.recording
        check_outputs(
            {"--report": arguments.report, "--json": arguments.json},
            (*session.sources, arguments.truth, arguments.poses, arguments.compare),
        )
        truth = _truth(arguments, recording)
        if truth is None and arguments.max_error is not None:
            raise InputError("--max-error needs truth; give --truth or --truth-tf")
        runs = _score(session, truth, arguments)

    summaries = [run.summary() for run in runs]
    columns = [(run.name, summary) for run, summary in zip(runs, summaries, strict=True)]
    print(text_table("", columns), file=sys.stderr if prints_json else sys.stdout)
    results = summaries[0] | {"interrupted": session.cut_short}
    results |= {"compared": summaries[1]} if arguments.compare else {}
    if prints_json:
        print(json.dumps(results, allow_nan=False))
    elif arguments.json:
        arguments.json.write_text(json.dumps(results, indent=2, allow_nan=False) + "\n")
    if arguments.report:
        title = Path(arguments.input).resolve().name
        page = render_report(runs, title=title, facts=_facts(arguments, session, truth))
        arguments.report.write_text(page, encoding="utf-8", errors="replace")

    if session.cut_short:
        print("hand-pose: interrupted; the figures cover the frames until then", file=sys.stderr)
        return INTERRUPTED
    failures = limits.failures(summaries[0])
    for failure in failures:
        print(f"hand-pose: failed: {failure}", file=sys.stderr)
    return FAILED if failures else 0


def _truth(arguments: Namespace, recording: Recording) -> Labels | None:
    if arguments.truth_tf:
        if arguments.truth:
            raise InputError("give --truth or --truth-tf, not both")
        if not isinstance(recording, BagRecording):
            raise InputError(f"--truth-tf needs a bag, and {arguments.input} is not one")
        return _overlapping(TfTruth(recording.bag, arguments.truth_tf), recording, "the truth")
    if arguments.truth:
        return _overlapping(FileLabels.read(arguments.truth, recording), recording, "the truth")
    if own := recording.truth():
        return _overlapping(
            FileLabels(own, recording, name="its own truth"), recording, "the truth"
        )
    return None


def _overlapping(labels: Labels, recording: Recording, what: str) -> Labels:
    """Found out by reading alone, which mostly ends at the first frame, before any tracking."""
    if recording.endless:
        raise InputError(f"{what} cannot be matched with a live camera; record it first")
    with closing(iter(recording)) as frames:
        first = last = next(frames)
        if labels(first):
            return labels
        for last in frames:
            if labels(last):
                return labels
    raise InputError(
        f"{what} does not overlap the images in time: they are frames {first.index} to "
        f"{last.index}, from {first.stamp:.3f} to {last.stamp:.3f} s, but {labels.why_none}"
    )


def _score(session: Session, truth: Labels | None, arguments: Namespace) -> list[Run]:
    recording = session.recording
    paths = [arguments.poses, *([arguments.compare] if arguments.compare else [])]
    files = [
        path and _overlapping(FileLabels.read(path, recording), recording, "the pose file")
        for path in paths
    ]
    pictures = _PICTURES if arguments.report else 0
    runs = [
        Run(str(path or "hand-pose"), unrelated=recording.unrelated, pictures=pictures)
        for path in paths
    ]
    for frame, hands, seconds in _frames(session, is_tracking=not arguments.poses):
        true = truth(frame) if truth else None
        for run, file in zip(runs, files, strict=True):
            if file is None:
                run.add(frame, hands, true, seconds=seconds)
            else:
                poses = file(frame)
                run.add(frame, poses.hands if poses else (), true)
    return runs


def _frames(
    session: Session, *, is_tracking: bool
) -> Iterator[tuple[Frame, tuple[HandRecord, ...], float | None]]:
    if not is_tracking:
        return ((frame, (), None) for frame in session.frames())
    tracked = track(session.tracker(), session.frames(), unrelated=session.recording.unrelated)
    return ((each.frame, each.poses.hands, each.seconds) for each in tracked)


def _facts(arguments: Namespace, session: Session, truth: Labels | None) -> dict[str, str]:
    recording = session.recording
    named_truth = f"TF: {' '.join(arguments.truth_tf)}" if arguments.truth_tf else arguments.truth
    facts = {
        "Input": arguments.input,
        "Truth": str(named_truth or ("the input's own" if truth else "none")),
    }
    if isinstance(recording, BagRecording):
        facts |= {"Topics": ", ".join(recording.topics), "Damage": "; ".join(recording.bag.damage)}
    if not arguments.poses:
        facts["Tracker"] = ", ".join(f"{k} {v}" for k, v in session.settings if v != "")
    if session.cut_short:
        facts["Interrupted"] = "The figures cover the frames until then."
    return {name: text for name, text in facts.items() if text}
