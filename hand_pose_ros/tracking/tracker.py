"""`HandTracker`, which joins the steps from images to hands."""

import math
from collections.abc import Sequence
from itertools import count

import numpy as np

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import DepthSource, Hand, Rig
from hand_pose_ros.geometry.arrays import Image, norm
from hand_pose_ros.networks import LandmarkEstimator, PalmDetector
from hand_pose_ros.tracking.association import Associator
from hand_pose_ros.tracking.drawing import draw_silhouettes
from hand_pose_ros.tracking.estimate import Estimator, Images
from hand_pose_ros.tracking.find import HandFinder
from hand_pose_ros.tracking.fit import Fit, compile_fit
from hand_pose_ros.tracking.health import CalibrationMonitor, Health
from hand_pose_ros.tracking.matching import Match, Verdict, disparity_sighting, match_views
from hand_pose_ros.tracking.priors import ShapeBelief
from hand_pose_ros.tracking.refine import load_refiner
from hand_pose_ros.tracking.settings import FIXED_AT_START, TrackerSettings
from hand_pose_ros.tracking.track import Track

_SEARCH_PERIOD = 0.125
"""Seconds between searches for a further hand."""
_MEMORY = 0.7
"""Seconds for which a hand that is lost keeps its id."""
_LONGEST_STEP = 1.5
"""Seconds between frames beyond which time has jumped."""
_FIRST_REFINEMENTS = 3
"""A new hand's guide has no earlier frames to lean on, so it is refined again and again."""
_UNKNOWN_LENGTH_SIGMA = 0.07
_UNKNOWN_LENS_SIGMA = 0.25
"""Shares of the distance that one camera's depth is off by."""


class HandTracker:
    """Turns a camera's or a stereo pair's images into metric hands with lasting ids."""

    def __init__(self, rig: Rig, settings: TrackerSettings | None = None) -> None:
        self._settings = settings = settings or TrackerSettings()
        self._find = HandFinder(PalmDetector(device=settings.device, threads=settings.threads))
        self._estimate = Estimator(
            LandmarkEstimator(device=settings.device, threads=settings.threads)
        )
        self._refine = load_refiner(settings)
        compile_fit()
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
                    track.shape = ShapeBelief(settings.hand_length)
                    track.forget_motion()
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
        self._hands: list[Hand] = []
        self._monitor = CalibrationMonitor(self.rig)
        self._stamp = self._search_stamp = -math.inf
        self._searches = 0

    def mask(self) -> Image:
        """255 where the last frame's hands cover the left image."""
        return draw_silhouettes(self._hands, eye=self.rig.eyes[0])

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
        self._stamp = stamp

        self._associate(by_eye)
        seen = [track for track in self._tracks if track.views][: self._settings.max_hands]
        self._hands = [hand for track in seen if (hand := self._solve(track, by_eye))]
        self._tracks = [
            track
            for track in self._tracks
            if stamp - track.last_seen <= _MEMORY and not track.has_wrong_side
        ]
        return list(self._hands)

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

    def _associate(self, images: Images) -> None:
        associator = Associator(
            images,
            rig=self.rig,
            settings=self._settings,
            estimate=self._estimate,
            find=self._find,
            monitor=self._monitor,
        )
        followed = sum(bool(track.views) for track in self._tracks)
        for track in self._tracks:
            track.begin_frame(self._stamp)
        self._tracks = [track for track in self._tracks if track.expectation]
        associator.follow(self._tracks)

        seen = [track for track in self._tracks if track.views]
        one_eyed = [track for track in seen if len(track.views) < len(images)]
        is_due = self._stamp - self._search_stamp >= _SEARCH_PERIOD
        is_wanted = one_eyed or len(seen) < self._settings.max_hands
        if images and (not seen or len(seen) < followed or (is_due and is_wanted)):
            # The eyes take turns, so that a hand is found while either one is covered.
            eyes = list(images)
            associator.search(eyes[self._searches % len(eyes)], self._tracks)
            self._searches += 1
            self._search_stamp = self._stamp

    def _solve(self, track: Track, images: Images) -> Hand | None:
        """Fit and smooth a hand from its views; None if no real hand fits them."""
        match = self._trusted_match(track)
        if match and not track.is_measured:
            track.shape = ShapeBelief(self._settings.hand_length)
            track.forget_motion()
        sightings = [view.sighting for view in track.views.values()]
        if match:
            sightings.append(disparity_sighting(self.rig, match))
        length = match.hand_length if match else track.shape.hand_length
        fit = track.fit_anew(sightings, hand_length=length)
        if not (fit.skeleton.joints[:, 2].mean() > 0 and np.isfinite(fit.cost)):
            return None

        refined = False
        if match and self._settings.refine:
            fit, refined = self._refined(track, fit, images)

        track.is_measured |= match is not None
        skeleton = track.advance(
            fit,
            self._stamp,
            smoothing=self._settings.smoothing,
            learn=match is not None or not track.is_measured,
        )
        if track.has_wrong_side:
            return None
        track.id = track.id or next(self._ids)

        left = self.rig.eyes[0]
        source, scale_sigma = self._depth_source(track, match)
        return Hand(
            id=track.id,
            side=track.side,
            score=max(view.presence for view in track.views.values()),
            depth_source=source,
            joints=skeleton.joints.copy(),
            orientations=skeleton.orientations,
            sigma=np.hypot(fit.joint_sigma, scale_sigma * norm(skeleton.joints)),
            pixels=left.project(skeleton.joints),
            angles=skeleton.reported_angles,
            measured_joints=match.points if match else None,
            eye_disagreement=float(np.abs(match.row_errors).mean() * left.camera.fy)
            if match
            else None,
            refined=refined,
        )

    def _refined(self, track: Track, fit: Fit, images: Images) -> tuple[Fit, bool]:
        refined = False
        for _ in range(1 if track.expectation else _FIRST_REFINEMENTS):
            sighting = self._refine(self.rig, list(images.values()), fit.skeleton.joints)
            if sighting is None:
                break
            fit, refined = track.fit(fit.skeleton, [sighting]), True
        return fit, refined

    def _trusted_match(self, track: Track) -> Match | None:
        """The two eyes' match; through a faulty calibration, the left eye is kept alone."""
        if len(track.views) < 2:
            return None
        match = match_views(self.rig, *(track.views[eye] for eye in self.rig.eyes))
        self._monitor.record(match)
        if match.verdict is Verdict.SAME_HAND and not self._monitor.fault:
            return match
        del track.views[self.rig.eyes[1]]
        return None

    def _depth_source(self, track: Track, match: Match | None) -> tuple[DepthSource, float]:
        """Where the hand's depth comes from, and its uncertainty beyond the fit's, as a share."""
        if match:
            return DepthSource.STEREO, 0.0
        if not self.rig.eyes[0].camera.calibrated:
            return DepthSource.ASSUMED_LENS, _UNKNOWN_LENS_SIGMA
        return DepthSource.HAND_SIZE, 0.0 if track.is_measured else _UNKNOWN_LENGTH_SIGMA
