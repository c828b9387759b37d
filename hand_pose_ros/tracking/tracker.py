"""`HandTracker`, which joins the steps from images to hands."""

import math
from collections.abc import Sequence
from itertools import count

import numpy as np
from threadpoolctl import ThreadpoolController

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import DepthSource, Hand, Rig
from hand_pose_ros.geometry.arrays import Image
from hand_pose_ros.networks import PalmDetector
from hand_pose_ros.tracking.association import Associator
from hand_pose_ros.tracking.estimate import Images
from hand_pose_ros.tracking.find import HandFinder
from hand_pose_ros.tracking.fit import compile_fit
from hand_pose_ros.tracking.health import CalibrationMonitor, Health
from hand_pose_ros.tracking.loading import load_estimator, load_refiner
from hand_pose_ros.tracking.masks import image_mask
from hand_pose_ros.tracking.pacing import Clarity, Look
from hand_pose_ros.tracking.settings import FIXED_AT_START, TrackerSettings
from hand_pose_ros.tracking.solving import Solution, report, solve
from hand_pose_ros.tracking.track import Track

_SEARCH_PERIOD = 0.15
"""Seconds between searches for a further hand."""
_MEMORY = 0.7
"""Seconds for which a hand that is lost keeps its id."""
_LONGEST_STEP = 1.5
"""Seconds between frames beyond which time has jumped."""


class HandTracker:
    """Turns a camera's or a stereo pair's images into metric hands with lasting ids."""

    def __init__(self, rig: Rig, settings: TrackerSettings | None = None) -> None:
        self._settings = settings = settings or TrackerSettings()
        self._find = HandFinder(PalmDetector(device=settings.device, threads=settings.threads))
        self._estimate = load_estimator(settings)
        self._refine = load_refiner(settings)
        compile_fit()
        self._thread_pools = ThreadpoolController().select(user_api="blas")
        self._ids = count(1)
        self.rig = rig
        self.reset()

    @property
    def settings(self) -> TrackerSettings:
        return self._settings

    @settings.setter
    def settings(self, settings: TrackerSettings) -> None:
        for name in sorted(FIXED_AT_START):
            if getattr(settings, name) != getattr(self._settings, name):
                raise InputError(f"{name} cannot change while the tracker runs")
        if settings.hand_length != self._settings.hand_length:
            for track in self._tracks:
                if not track.is_measured:
                    track.start_over(settings.hand_length)
        self._settings = settings

    @property
    def health(self) -> Health:
        """What the hands say of the calibration."""
        measured = (track.shape.hand_length for track in self._tracks if track.is_measured)
        return self._monitor.health(next(measured, None))

    def reset(self, rig: Rig | None = None) -> None:
        """Forget every hand, as before an unrelated image. Ids are never used again."""
        self.rig = rig or self.rig
        self._tracks: list[Track] = []
        self._hands: dict[Track, Hand] = {}
        self._images: Images = {}
        self._monitor = CalibrationMonitor(self.rig)
        self._stamp = self._search_stamp = -math.inf
        self._searches = 0

    def mask(self) -> Image:
        """255 where the last frame's hands cover the left image."""
        eye = self.rig.eyes[0]
        views = [track.views[eye] for track in self._hands if eye in track.views]
        moved = [view.own_crop for view in views if view.mask is None]
        views = [view for view in views if view.mask is not None]
        return image_mask(eye, views + self._estimate(moved, self._images))

    def update(self, images: Sequence[Image | None], stamp: float) -> list[Hand]:
        """The hands in one frame, the longest-tracked first.

        `images` holds a uint8 BGR or grey image for each eye, or None for one that dropped out.
        `stamp` is in seconds; a jump in it starts the tracks afresh.
        """
        by_eye = self._checked(images)
        if not math.isfinite(stamp):
            raise InputError(f"the stamp must be a finite number of seconds, got {stamp}")
        if not 0 <= stamp - self._stamp <= _LONGEST_STEP:
            self.reset()
        self._stamp, self._images = stamp, by_eye

        # The matrices are small, and BLAS's idle threads would spin on the networks' cores.
        with self._thread_pools.limit(limits=1):
            self._hands = self._track()
        self._tracks = [
            track
            for track in self._tracks
            if stamp - track.last_seen <= _MEMORY and not track.has_wrong_side
        ]
        return list(self._hands.values())

    def _checked(self, images: Sequence[Image | None]) -> Images:
        if isinstance(images, np.ndarray) or len(images) != len(self.rig.eyes):
            got = "one array" if isinstance(images, np.ndarray) else len(images)
            raise InputError(f"expected a list of {len(self.rig.eyes)} images, got {got}")
        by_eye = {}
        for eye, image in zip(self.rig.eyes, images, strict=True):
            if image is None:
                continue
            shape = (eye.camera.height, eye.camera.width)
            if image.dtype != np.uint8 or image.shape not in (shape, (*shape, 1), (*shape, 3)):
                raise InputError(
                    f"expected a uint8 grey or BGR image of {shape[1]}x{shape[0]}, as calibrated, "
                    f"got {image.dtype} of shape {image.shape}"
                )
            by_eye[eye] = image
        return by_eye

    @property
    def _may_refine(self) -> bool:
        return self._settings.refine and len(self._images) == 2 and not self._monitor.fault

    def _track(self) -> dict[Track, Hand]:
        associator = Associator(
            self._images,
            rig=self.rig,
            settings=self._settings,
            estimate=self._estimate,
            find=self._find,
            monitor=self._monitor,
        )
        followed = sum(bool(track.views) for track in self._tracks)
        for track in self._tracks:
            track.begin_frame(self._stamp, self.rig.eyes[0], may_refine=self._may_refine)
        tracks = self._tracks = [track for track in self._tracks if track.expectation]
        associator.follow(tracks)
        if self._wants_search(followed):
            # The eyes take turns, so that a hand is found while either one is covered.
            associator.search(list(self._images)[self._searches % len(self._images)], tracks)
            self._searches += 1
            self._search_stamp = self._stamp
        associator.judge_calibration(tracks)

        hands = {}
        for track in [track for track in tracks if track.views][: self._settings.max_hands]:
            solution = self._solve(track)
            if track.look is not Look.ALL and not (solution and solution.clarity >= Clarity.SEEN):
                associator.look_closer(track, tracks)
                solution = self._solve(track)
            clarity = solution.clarity if solution else Clarity.NOT_SEEN
            track.pace.record(self._stamp, track.look, clarity, matched=bool(track.match))
            if solution and (hand := self._advance(track, solution)):
                hands[track] = hand
        return hands

    def _wants_search(self, followed: int) -> bool:
        """`followed` hands were seen in the last frame."""
        seen, eyes = [track for track in self._tracks if track.views], len(self._images)
        lacks_an_eye = any(track.look is Look.ALL and len(track.views) < eyes for track in seen)
        is_due = self._stamp - self._search_stamp >= _SEARCH_PERIOD
        is_wanted = lacks_an_eye or len(seen) < self._settings.max_hands
        return eyes > 0 and (not seen or len(seen) < followed or (is_due and is_wanted))

    def _solve(self, track: Track) -> Solution | None:
        if not track.views:
            return None
        if track.match and not track.is_measured:
            track.start_over(self._settings.hand_length)  # Its depth so far was a guess.
        return solve(track, self.rig, self._images, self._refine if self._may_refine else None)

    def _advance(self, track: Track, solution: Solution) -> Hand | None:
        """End a track's frame."""
        skeleton = track.advance(
            solution.fit,
            self._stamp,
            in_stereo=solution.depth_source is DepthSource.STEREO,
            smoothing=self._settings.smoothing,
        )
        if track.has_wrong_side:
            return None
        track.id = track.id or next(self._ids)
        return report(track, solution, skeleton, self.rig)
