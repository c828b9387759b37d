"""A bag's camera as a recording, through the same feed as the live nodes."""

import logging
from collections.abc import Generator
from contextlib import closing
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from hand_pose_ros.errors import CalibrationError, InputError
from hand_pose_ros.recordings.bags.bag import Bag
from hand_pose_ros.recordings.bags.topics import camera_topics
from hand_pose_ros.recordings.feed import CameraFeed, Shot
from hand_pose_ros.recordings.options import ReadOptions
from hand_pose_ros.recordings.recording import DEFAULT_RATE, Frame, Recording
from hand_pose_ros.stamps import NANOSECONDS

log = logging.getLogger(__name__)

_RATE_SAMPLE = 30
_FIRST_TRANSFORMS = 1000


class BagRecording(Recording):
    stamped = True

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.bag = Bag(path)
        try:
            self.topics = camera_topics(self.bag.topics, options)
        except InputError as error:
            self.close()
            raise InputError("; ".join([f"{path}: {error}", *self.bag.damage])) from None
        self.frame_count = self.bag.topics[self.topics[0]].count
        self.unrelated = options.photos
        self.sources = (*self.bag.files, path / "metadata.yaml", *options.calibration)
        self._options = options
        self._said: set[str] = set()

    @cached_property
    def rate(self) -> float:  # type: ignore[override]
        with closing(self._shots(self._primed_feed())) as shots:
            steps = np.diff([shot.stamp_ns for shot in islice(shots, _RATE_SAMPLE)])
        steps = steps[steps > 0]
        return round(NANOSECONDS / float(np.median(steps)), 3) if steps.size else DEFAULT_RATE

    def __iter__(self) -> Generator[Frame]:
        feed = self._primed_feed()
        count, skipped, first_ns, last_ns = 0, 0, 0, 0
        with closing(self._shots(feed)) as shots:
            for index, shot in enumerate(shots):
                try:
                    frame = shot.decode(index)
                except CalibrationError as error:
                    raise CalibrationError(f"{self.bag.path}: {error}") from None
                except InputError as error:
                    skipped += 1
                    if skipped == 1:
                        self._warn(f"frame {index} is left out: {error}")
                    continue
                if feed.warning:
                    self._warn(feed.warning)
                first_ns, last_ns = first_ns if count else frame.stamp_ns, frame.stamp_ns
                count += 1
                yield frame
        if not count:
            causes = "; ".join([feed.waiting_for(), *self.bag.damage])
            raise InputError(f"{self.bag.path} gives no frame: {causes}")
        for damage in self.bag.damage:
            self._warn(
                f"{damage}. The bag gave {count:,} whole frames, the last "
                f"{(last_ns - first_ns) / NANOSECONDS:.3f} s after the first"
            )
        if skipped > 1 or self.bag.unreadable:
            self._warn(f"{skipped + self.bag.unreadable:,} damaged messages were left out")
        if feed.unpaired:
            self._warn(f"{feed.unpaired:,} images had no partner within --sync-slop")

    def close(self) -> None:
        self.bag.close()

    def _primed_feed(self) -> CameraFeed:
        """With the calibration first, so that the images recorded just before it are not lost."""
        feed = CameraFeed(self._options, self.topics, mono=self._options.mono)
        unheard = {name for name, topic in self.bag.topics.items() if topic.count}
        unheard &= set(feed.info_topics)
        with closing(self.bag.messages(tuple(unheard))) as infos:
            for topic, _, info in infos:
                if topic in unheard:
                    unheard.remove(topic)
                    feed.add_info(feed.info_topics.index(topic), info)
                if not unheard:
                    break
        for topic in ("/tf_static", "/tf") if feed.uses_transforms else ():
            with closing(self.bag.messages([topic])) as transforms:
                for _, _, message in islice(transforms, _FIRST_TRANSFORMS):
                    feed.add_transforms(message)
        return feed

    def _shots(self, feed: CameraFeed) -> Generator[Shot]:
        images, infos = feed.topics, feed.info_topics
        transforms = ("/tf_static", "/tf") if feed.uses_transforms else ()
        with closing(self.bag.messages({*images, *infos, *transforms})) as messages:
            for topic, _, message in messages:
                if topic in images:
                    yield from feed.add_image(images.index(topic), message)
                elif topic in infos:
                    yield from feed.add_info(infos.index(topic), message)
                else:
                    yield from feed.add_transforms(message)
        yield from feed.stop_waiting()

    def _warn(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            log.warning("%s: %s", self.bag.path, text)
