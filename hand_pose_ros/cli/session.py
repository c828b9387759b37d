"""What `track` and `evaluate` share: the input, the tracker, progress and interruption."""

import signal
from argparse import Namespace
from collections.abc import Generator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Self

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from hand_pose_ros.cli.options import settings_from
from hand_pose_ros.networks.registry import find_checkpoints
from hand_pose_ros.recordings import Frame, ReadOptions, open_recording
from hand_pose_ros.recordings.presets import read_preset
from hand_pose_ros.tracking import TrackerSettings

if TYPE_CHECKING:
    from hand_pose_ros.tracking import HandTracker


class Session:
    """While frames are read, Ctrl-C ends them after the one in hand, so that outputs stay whole."""

    def __init__(self, arguments: Namespace) -> None:
        self.settings = settings_from(arguments, TrackerSettings)
        options = settings_from(arguments, ReadOptions, **read_preset(arguments.camera))
        self._closing = ExitStack()
        self.recording = self._closing.enter_context(open_recording(arguments.input, options))
        self.interrupted = False

    @property
    def sources(self) -> tuple[Path, ...]:
        return (*self.recording.sources, *find_checkpoints(self.settings.weights).values())

    @property
    def cut_short(self) -> bool:
        """Ctrl-C is how a live camera's run is meant to end."""
        return self.interrupted and not self.recording.endless

    def tracker(self) -> "HandTracker":
        # A bad input or calibration is reported before the networks take seconds to load.
        rig = self.recording.rig
        from hand_pose_ros.tracking import HandTracker

        return HandTracker(rig, self.settings)

    def frames(self) -> Generator[Frame]:
        is_under_nohup = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
        for number in (signal.SIGINT, signal.SIGTERM, *([] if is_under_nohup else [signal.SIGHUP])):
            self._closing.callback(signal.signal, number, signal.signal(number, self._stop))
        bar = tqdm(total=self.recording.frame_count, unit=" frames", leave=False, disable=None)
        with logging_redirect_tqdm(), bar, closing(iter(self.recording)) as frames:
            for frame in frames:
                yield frame
                bar.update()
                if self.interrupted:
                    return

    def _stop(self, *_: object) -> None:
        if self.interrupted:
            raise KeyboardInterrupt
        self.interrupted = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()
