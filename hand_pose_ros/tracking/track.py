"""One hand through time: its side, its shape and its motion."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hand_pose_ros.geometry import Side
from hand_pose_ros.geometry.arrays import Array, unit
from hand_pose_ros.geometry.kinematics import POSE_SIZE, Skeleton
from hand_pose_ros.geometry.rig import Eye
from hand_pose_ros.geometry.skeleton import TYPICAL_HAND_LENGTH
from hand_pose_ros.tracking.estimate import TYPICAL_BONE_TOTAL, View
from hand_pose_ros.tracking.fit import Expectation, Fit, fit_skeleton, rough_skeleton
from hand_pose_ros.tracking.matching import Match
from hand_pose_ros.tracking.priors import ShapeBelief
from hand_pose_ros.tracking.sighting import Sighting
from hand_pose_ros.tracking.smoothing import PoseFilter

_POOR_COST = 90.0
"""Squared sigmas for each sighting, above which the fit may be stuck and is tried afresh."""
_FRESH_ITERATIONS = 20
_GUIDE_SLACK = np.r_[[1.0] * 3, [0.3] * (POSE_SIZE - 3)]
"""A guide stays nearer to the last refined pose, which knew more than a view does."""
_GUIDE_ITERATIONS = 1
_SHORTEST_LOOK_PERIOD = 0.025
"""Seconds. A faster camera gains nothing from more views."""
_MAX_SIDE_EVIDENCE = 20.0
_WRONG_SIDE_EVIDENCE = -2.0


class _KeptView(NamedTuple):
    view: View
    joints: Array
    stamp: float


class Track:
    def __init__(self, *, hand_length: float) -> None:
        self.id: int | None = None
        """Given when the hand is first reported."""
        self.views: dict[Eye, View] = {}
        """What each eye sees in the current frame."""
        self.match: Match | None = None
        """The current views' match, if there are two."""
        self.is_carried = False
        """Whether the current frame began with earlier views, moved along with the hand."""
        self.is_measured = False
        """Whether the hand's size has been measured in stereo."""
        self.last_seen = -np.inf
        self._side: Side | None = None
        self._side_evidence = 0.0
        self.start_over(hand_length)

    def start_over(self, hand_length: float) -> None:
        """Forget the hand's shape and motion, but not who it is."""
        self.shape = ShapeBelief(hand_length)
        self.expectation: Expectation | None = None
        self.is_clear = False
        """Whether the refiner saw the hand well in both eyes, in the last frame."""
        self._kept: dict[Eye, _KeptView] = {}
        self._filter: PoseFilter | None = None

    @property
    def side(self) -> Side:
        """Fixed by the first frame: a track that proves to have the wrong side is ended."""
        rightness = sum(view.rightness for view in self.views.values())
        return self._side or (Side.RIGHT if rightness > 0 else Side.LEFT)

    @property
    def has_wrong_side(self) -> bool:
        return self._side_evidence < _WRONG_SIDE_EVIDENCE

    def begin_frame(self, stamp: float, *, may_carry: bool) -> None:
        self.expectation = self._filter.expect(stamp) if self._filter else None
        self.is_carried = may_carry and self.is_clear and len(self._kept) == 2
        self.views, self.match, self.is_clear = {}, None, False
        if self.is_carried and self.expectation:
            joints = self.expectation.skeleton.joints
            self.views = {eye: k.view.moved(k.joints, joints) for eye, k in self._kept.items()}

    def stalest_eye(self, stamp: float) -> Eye | None:
        """The eye whose view is the oldest, unless the newest is too new to need a successor."""
        if stamp - max(kept.stamp for kept in self._kept.values()) < _SHORTEST_LOOK_PERIOD:
            return None
        return min(self._kept, key=lambda eye: self._kept[eye].stamp)

    def agreement(self, view: View) -> float:
        """From -1 where the view is surely of the other side to 1 where it is of this one."""
        return view.rightness if self.side is Side.RIGHT else -view.rightness

    def expected_rays(self, eye: Eye) -> Array:
        """Where the joints should be, by earlier frames or else by another eye's view."""
        if self.expectation:
            joints = self.expectation.skeleton.joints
        else:
            joints = next(iter(self.views.values())).rough_joints
        return unit(joints - eye.origin)

    def fit_anew(self, sightings: Sequence[Sighting], hand_length: float) -> Fit:
        """Fit from the expected pose and, where that fails, from the first sighting alone."""
        fits = []
        if expectation := self.expectation:
            start = expectation.skeleton
            fits.append(fit_skeleton(start, sightings, shape=self.shape, expectation=expectation))
            if fits[0].cost < _POOR_COST * len(sightings):
                return fits[0]
        points = sightings[0].points(TYPICAL_BONE_TOTAL * hand_length / TYPICAL_HAND_LENGTH)
        start = rough_skeleton(self.side, points, self.shape.mean)
        fits.append(self.fit(start, sightings, iterations=_FRESH_ITERATIONS))
        return min(fits, key=lambda fit: fit.cost)

    def guide(self) -> Skeleton:
        """The expected pose, drawn towards the views so that the refiner's errors do not add up."""
        assert self.expectation
        firm = replace(self.expectation, pose_sigma=self.expectation.pose_sigma * _GUIDE_SLACK)
        sightings = [view.sighting for view in self.views.values()]
        return fit_skeleton(
            firm.skeleton,
            sightings,
            shape=self.shape,
            expectation=firm,
            iterations=_GUIDE_ITERATIONS,
        ).skeleton

    def fit(self, start: Skeleton, sightings: Sequence[Sighting], *, iterations: int = 6) -> Fit:
        return fit_skeleton(
            start, sightings, shape=self.shape, expectation=self.expectation, iterations=iterations
        )

    def advance(self, fit: Fit, stamp: float, *, in_stereo: bool, smoothing: float) -> Skeleton:
        """End the frame with this fit, and return the smoothed skeleton."""
        self._side, self.last_seen = self.side, stamp
        evidence = self._side_evidence + np.mean([*map(self.agreement, self.views.values())])
        self._side_evidence = min(float(evidence), _MAX_SIDE_EVIDENCE)
        self.is_measured |= in_stereo
        if in_stereo or not self.is_measured:
            self.shape.learn(fit.skeleton.shape, fit.shape_information)
        if self._filter is None or self.expectation is None:
            self._filter, skeleton = PoseFilter(fit, stamp), fit.skeleton
        else:
            expected = self.expectation.skeleton
            skeleton = self._filter.update(fit, expected, stamp, strength=smoothing)
        joints = self._filter.skeleton.joints
        self._kept = {
            eye: _KeptView(view, joints, stamp) if view.is_fresh else self._kept[eye]
            for eye, view in self.views.items()
        }
        return skeleton
