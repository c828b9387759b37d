"""Decides which view belongs to which hand, and searches for hands that are missing."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from hand_pose_ros.geometry import Rig
from hand_pose_ros.geometry.arrays import norm, unit
from hand_pose_ros.geometry.crops import Crop
from hand_pose_ros.geometry.rig import Eye
from hand_pose_ros.networks.four_ch_net.framing import frame_hand
from hand_pose_ros.tracking.estimate import Images, View
from hand_pose_ros.tracking.fit import Fit
from hand_pose_ros.tracking.health import CalibrationMonitor
from hand_pose_ros.tracking.loading import Steps
from hand_pose_ros.tracking.matching import Verdict, match_views
from hand_pose_ros.tracking.settings import TrackerSettings
from hand_pose_ros.tracking.track import Track

# Distances in an image, in hand lengths.
_SAME_HAND_DISTANCE = 0.17
_REFRAME_DISTANCE = 0.2
_REACQUIRE_DISTANCE = 1.5
_DOUBT_DISTANCE, _DOUBT_SIGMAS = 0.05, 3.0
"""A joint that a view puts further than their sum from the refined one may be another finger's."""

_OTHER_SIDE = -0.8
"""An agreement below this is another hand's view."""
_NEW_HAND_PRESENCE = 0.7


class Associator:
    """Fills in the tracks' views for one frame."""

    def __init__(
        self,
        images: Images,
        *,
        rig: Rig,
        settings: TrackerSettings,
        steps: Steps,
        monitor: CalibrationMonitor,
    ) -> None:
        self._images = images
        self._rig = rig
        self._settings = settings
        self._estimate = steps.estimate
        self._find = steps.find
        self._monitor = monitor

    def follow(self, wanted: Sequence[Track], tracks: Sequence[Track]) -> None:
        """Look for the wanted hands where they are expected, and match their views."""
        self._look([(track, eye) for track in wanted for eye in self._images])
        for first, second in combinations(tracks, 2):
            _share_out_duplicates(first, second)
        for track in wanted:
            self._match_or_drop_a_view(track)

    def renew(self, track: Track, view: View, fit: Fit) -> bool:
        """Take a fresh view in place of a carried one, if it shows the hand as it was fitted."""
        distances = norm(view.sighting.rays - unit(fit.skeleton.joints - view.eye.origin))
        allowed = _DOUBT_DISTANCE * view.apparent_length + _DOUBT_SIGMAS * view.sighting.ray_sigma
        if view.presence < self._settings.min_score or (distances > allowed).any():
            return False
        track.views[view.eye] = view
        if view.eye is self._rig.eyes[1]:  # Now and then is enough to watch the calibration.
            self._match_or_drop_a_view(track)
        return len(track.views) == 2

    def search(self, eye: Eye, found: Sequence[Crop], tracks: list[Track]) -> None:
        """Give the hands that were found in one eye to the tracks, or add new ones."""
        for view in self._unclaimed_views(found, tracks):
            if self._complete_a_pair(view, tracks):
                continue
            track = _nearest_lost_track(view, tracks)
            if track is None:
                if sum(bool(other.views) for other in tracks) >= self._settings.max_hands:
                    continue
                track = Track(hand_length=self._settings.hand_length)
                tracks.append(track)
            track.views[eye] = view
            self._find_partner(view, track, tracks)

    def judge_calibration(self, tracks: Sequence[Track]) -> None:
        """Record the tracks' matches. Through a faulty calibration, keep the left eye alone."""
        for track in tracks:
            if track.match:
                self._monitor.record(track.match)
            if track.match and self._monitor.fault:
                track.match = None
                del track.views[self._rig.eyes[1]]

    def _look(self, wanted: Sequence[tuple[Track, Eye]]) -> None:
        expected = [track.expected_rays(eye) for track, eye in wanted]
        crops = [frame_hand(eye, rays) for (_, eye), rays in zip(wanted, expected, strict=True)]
        views = self._estimate(crops, self._images)
        for (track, eye), rays, view in zip(wanted, expected, views, strict=True):
            if view.presence > 0.1 and view.distance_to(rays) > _REFRAME_DISTANCE:
                [view] = self._estimate([view.own_crop], self._images)
            if view.presence >= self._settings.min_score:
                track.views[eye] = view

    def _unclaimed_views(self, found: Sequence[Crop], tracks: Sequence[Track]) -> Iterator[View]:
        for crop in found[: self._settings.max_hands + 2]:
            if not any(_frames_the_same(crop, view.own_crop) for view in _views(tracks, crop.eye)):
                view = self._confirm(crop, tracks)
                if view and view.presence >= _NEW_HAND_PRESENCE:
                    yield view

    def _confirm(self, crop: Crop, tracks: Sequence[Track]) -> View | None:
        """The hand in a rough crop, if there is one that no track has."""
        [rough] = self._estimate([crop], self._images)
        if rough.presence < 0.1:
            return None
        [view] = self._estimate([rough.own_crop], self._images)
        claimed = any(_is_duplicate(view, other) for other in _views(tracks, crop.eye))
        return view if view.presence >= self._settings.min_score and not claimed else None

    def _find_partner(self, view: View, track: Track, tracks: Sequence[Track]) -> None:
        """Look for a new view's hand in the other eye: where its size puts it, then anywhere."""
        for eye in self._images.keys() - {view.eye}:
            guess = self._confirm(frame_hand(eye, unit(view.rough_joints - eye.origin)), tracks)
            if guess and self._complete_a_pair(guess, [track]):
                return
            for partner in self._unclaimed_views(self._find(eye, self._images[eye]), tracks):
                if self._complete_a_pair(partner, [track]):
                    return

    def _complete_a_pair(self, view: View, tracks: Sequence[Track]) -> bool:
        """Give the view to the one-eyed track that matches it best, if any does."""
        matches = [
            (match_views(self._rig, *self._in_rig_order(view, *track.views.values())), track)
            for track in tracks
            if len(track.views) == 1 and view.eye not in track.views
        ]
        matches = [pair for pair in matches if pair[0].verdict is not Verdict.DIFFERENT_HANDS]
        if not matches:
            return False
        match, track = min(
            matches,
            key=lambda pair: (pair[0].verdict is not Verdict.SAME_HAND, abs(pair[0].row_offset)),
        )
        if match.verdict is Verdict.SAME_HAND:
            track.views[view.eye], track.match = view, match
            return True
        # One hand through a wrong calibration must not become two. It stays with the left eye,
        # whose view is right without the stereo calibration.
        self._monitor.record(match)
        if view.eye is self._rig.eyes[0]:
            track.views = {view.eye: view}
            track.start_over(track.shape.hand_length)
        return True

    def _match_or_drop_a_view(self, track: Track) -> None:
        if len(track.views) < 2:
            track.match = None
            return
        match = match_views(self._rig, *self._in_rig_order(*track.views.values()))
        if match.verdict is Verdict.SAME_HAND:
            track.match = match
            return
        self._monitor.record(match)
        stray = max(track.views.values(), key=lambda view: _unlikeliness(view, track))
        del track.views[self._rig.eyes[1] if self._monitor.fault else stray.eye]

    def _in_rig_order(self, *views: View) -> list[View]:
        return sorted(views, key=lambda view: self._rig.eyes.index(view.eye))


def _views(tracks: Sequence[Track], eye: Eye) -> list[View]:
    return [track.views[eye] for track in tracks if eye in track.views]


def _is_duplicate(view: View, other: View) -> bool:
    return view.distance_to(other.sighting.rays) < _SAME_HAND_DISTANCE


def _frames_the_same(crop: Crop, other: Crop) -> bool:
    """Whether two crops nearly agree in place, size and direction."""
    corners = np.array([[0.25, 0.25], [0.75, 0.75]]) * crop.size
    return bool(
        norm(other.project(crop.eye.origin + crop.rays(corners)) - corners).max() < 0.22 * crop.size
    )


def _unlikeliness(view: View, track: Track) -> float:
    """How poorly a view continues a track, by its place and its side."""
    return view.distance_to(track.expected_rays(view.eye)) - 0.3 * track.agreement(view)


def _share_out_duplicates(first: Track, second: Track) -> None:
    """Where two tracks see one hand, leave it to the one that it continues better."""
    for eye in first.views.keys() & second.views.keys():
        if _is_duplicate(first.views[eye], second.views[eye]):
            loser = max(second, first, key=lambda track: _unlikeliness(track.views[eye], track))
            del loser.views[eye]


def _nearest_lost_track(view: View, tracks: Sequence[Track]) -> Track | None:
    lost = [
        track
        for track in tracks
        if not track.views
        and track.agreement(view) > _OTHER_SIDE
        and view.distance_to(track.expected_rays(view.eye)) < _REACQUIRE_DISTANCE
    ]
    return min(lost, key=lambda track: _unlikeliness(view, track), default=None)
