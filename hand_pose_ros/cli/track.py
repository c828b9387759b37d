"""`hand-pose track`."""

import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from hand_pose_ros.cli import INTERRUPTED
from hand_pose_ros.cli.outputs import STANDARD_OUTPUT, check_outputs, check_suffix
from hand_pose_ros.cli.session import Session
from hand_pose_ros.errors import InputError
from hand_pose_ros.evaluation.running import TrackedFrame, track
from hand_pose_ros.recordings import Recording
from hand_pose_ros.recordings.bags.writer import STORAGES, BagWriter
from hand_pose_ros.recordings.pose_files import POSE_SUFFIXES, PoseWriter, pose_line
from hand_pose_ros.recordings.video import H264_SUFFIXES, VideoWriter
from hand_pose_ros.tracking.drawing import draw_hands

type Output = Callable[[TrackedFrame], None]

_PHOTO_RATE = 1.0
_PHOTO_SIZE = (1280, 960)


def run(arguments: Namespace) -> int:
    out, video = arguments.out, arguments.video
    if not out and not video:
        raise InputError("there is nothing to write; give --out FILE, --video FILE or both")
    with Session(arguments) as session, ExitStack() as closing:
        check_suffix("--out", out, (*POSE_SUFFIXES, *STORAGES))
        check_suffix("--video", video, H264_SUFFIXES)
        check_outputs({"--out": out, "--video": video}, session.sources)
        results = track(session.tracker(), session.frames(), unrelated=session.recording.unrelated)
        # Only now are the outputs opened: a run that cannot start leaves earlier results alone.
        first = next(results)
        outputs = [pose_output(out, closing)] if out else []
        outputs += [_overlay(video, session.recording, closing)] if video else []
        frames = with_hands = 0
        for tracked in chain([first], results):
            for write in outputs:
                write(tracked)
            frames, with_hands = frames + 1, with_hands + bool(tracked.hands)
    written = " and ".join(str(path) for path in (out, video) if path)
    ending = "Interrupted. " if session.cut_short else ""
    print(f"{ending}Hands in {with_hands:,} of {frames:,} frames; wrote {written}", file=sys.stderr)
    return INTERRUPTED if session.cut_short else 0


def pose_output(path: Path, closing: ExitStack) -> Output:
    if path == STANDARD_OUTPUT:
        return lambda tracked: print(pose_line(tracked.poses), flush=True)
    if path.suffix.lower() in POSE_SUFFIXES:
        poses = closing.enter_context(PoseWriter(path))
        return lambda tracked: poses.write(tracked.poses)
    bag = closing.enter_context(BagWriter(path))
    return lambda tracked: bag.write(
        tracked.hands, stamp_ns=tracked.frame.stamp_ns, frame_id=tracked.frame.frame_id
    )


def _overlay(path: Path, recording: Recording, closing: ExitStack) -> Output:
    rate, size = (_PHOTO_RATE, _PHOTO_SIZE) if recording.unrelated else (recording.rate, None)
    video = closing.enter_context(VideoWriter(path, rate, size=size))
    return lambda tracked: video.write(
        draw_hands(tracked.frame.left, tracked.hands, eye=tracked.frame.rig.eyes[0])
    )
