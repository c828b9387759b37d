"""`HandTracker`, which joins the steps from images to hands."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, partial
from itertools import count

import numpy as np
from threadpoolctl import ThreadpoolController

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import DepthSource, Hand, Rig
from hand_pose_ros.geometry.arrays import Image
from hand_pose_ros.geometry.crops import Crop
from hand_pose_ros.geometry.rig import Eye
from hand_pose_ros.networks.four_ch_net.framing import frame_hand
from hand_pose_ros.tracking.association import Associator
from hand_pose_ros.tracking.estimate import Images
from hand_pose_ros.tracking.fit import compile_fit
from hand_pose_ros.tracking.health import CalibrationMonitor, Health
from hand_pose_ros.tracking.loading import load_steps
from hand_pose_ros.tracking.masks import image_mask
from hand_pose_ros.tracking.settings import FIXED_AT_START, TrackerSettings
from hand_pose_ros.tracking.solving import Solution, carry_on, report, solve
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
        self._load_steps = cache(partial(load_steps, settings))
        self._helper = ThreadPoolExecutor(max_workers=1, thread_name_prefix="hand_tracker")
        self._ids = count(1)
        compiled = self._helper.submit(compile_fit)
        self.rig = rig
        self.reset()
        compiled.result()
        self._thread_pools = ThreadpoolController().select(user_api="blas")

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
        self._steps = self._load_steps(stereo=self.rig.is_stereo)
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
        moved = [view.own_crop for view in views if not view.is_fresh]
        views = [view for view in views if view.is_fresh]
        return image_mask(eye, views + self._steps.estimate(moved, self._images))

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
        """A second thread searches, or else renews views, while this one refines and fits."""
        associator = Associator(
            self._images,
            rig=self.rig,
            settings=self._settings,
            steps=self._steps,
            monitor=self._monitor,
        )
        followed = [track for track in self._tracks if track.views]
        search = self._start_search() if self._is_search_due(followed) else None
        for track in self._tracks:
            track.begin_frame(self._stamp, may_carry=self._may_refine)
        tracks = self._tracks = [track for track in self._tracks if track.expectation]
        solutions = self._carry(associator, renew=search is None)
        associator.follow([track for track in tracks if track not in solutions], tracks)

        if search is None and self._images and any(not track.views for track in followed):
            search = self._start_search()
        if search:
            associator.search(*search.result(), tracks)
        associator.judge_calibration(tracks)

        hands = {}
        for track in [track for track in tracks if track.views][: self._settings.max_hands]:
            solution = solutions.get(track) or self._solve(track)
            if solution and (hand := self._advance(track, solution)):
                hands[track] = hand
        return hands

    def _carry(self, associator: Associator, *, renew: bool) -> dict[Track, Solution]:
        """Solve the carried tracks from their last poses, but for those that are in any doubt."""
        carried, refine = [track for track in self._tracks if track.is_carried], self._steps.refine
        if not (carried and refine):
            return {}
        eyes = {t: eye for t in carried if renew and (eye := t.stalest_eye(self._stamp))}
        crops = [frame_hand(eye, track.expected_rays(eye)) for track, eye in eyes.items()]
        looking = self._beside(self._steps.estimate, crops, self._images) if crops else None
        solutions = {
            track: solution
            for track in carried
            if (solution := carry_on(track, self.rig, self._images, refine)) and solution.is_clear
        }
        for track, view in zip(eyes, looking.result() if looking else [], strict=True):
            if track in solutions and not associator.renew(track, view, solutions[track].fit):
                del solutions[track]
        for track in carried:
            if track not in solutions:
                track.views, track.match, track.is_carried = {}, None, False
        return solutions

    def _is_search_due(self, followed: Sequence[Track]) -> bool:
        lacks_an_eye = any(len(track.views) < len(self._images) for track in followed)
        is_wanted = lacks_an_eye or len(followed) < self._settings.max_hands
        is_due = not followed or self._stamp - self._search_stamp >= _SEARCH_PERIOD
        return bool(self._images) and is_wanted and is_due

    def _start_search(self) -> Future[tuple[Eye, list[Crop]]]:
        # The eyes take turns, so that a hand is found while either one is covered.
        eye, image = list(self._images.items())[self._searches % len(self._images)]
        self._searches += 1
        self._search_stamp = self._stamp
        return self._beside(lambda: (eye, self._steps.find(eye, image)))

    def _beside[T](self, work: Callable[..., T], *arguments: object) -> Future[T]:
        future = self._helper.submit(work, *arguments)
        if self._settings.threads == 1:
            future.result()
        return future

    def _solve(self, track: Track) -> Solution | None:
        if track.match and not track.is_measured:
            track.start_over(self._settings.hand_length)  # Its depth so far was a guess.
        return solve(
            track, self.rig, self._images, self._steps.refine if self._may_refine else None
        )

    def _advance(self, track: Track, solution: Solution) -> Hand | None:
        """End a track's frame."""
        skeleton = track.advance(
            solution.fit,
            self._stamp,
            in_stereo=solution.depth_source is DepthSource.STEREO,
            smoothing=self._settings.smoothing,
        )
        track.is_clear = solution.is_clear
        if track.has_wrong_side:
            return None
        track.id = track.id or next(self._ids)
        return report(track, solution, skeleton, self.rig)
