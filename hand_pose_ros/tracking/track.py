"""One hand through time: its side, its shape and its motion."""

from collections.abc import Sequence

import numpy as np

from hand_pose_ros.geometry import Side
from hand_pose_ros.geometry.arrays import Array, unit
from hand_pose_ros.geometry.kinematics import Skeleton
from hand_pose_ros.geometry.rig import Eye
from hand_pose_ros.geometry.skeleton import TYPICAL_HAND_LENGTH
from hand_pose_ros.tracking.estimate import TYPICAL_BONE_TOTAL, View
from hand_pose_ros.tracking.fit import Expectation, Fit, fit_skeleton, rough_skeleton
from hand_pose_ros.tracking.priors import ShapeBelief
from hand_pose_ros.tracking.sighting import Sighting
from hand_pose_ros.tracking.smoothing import PoseFilter

_POOR_COST = 90.0
"""Squared sigmas for each sighting, above which the fit may be stuck and is tried afresh."""
_FRESH_ITERATIONS = 20
_MAX_SIDE_EVIDENCE = 20.0
_WRONG_SIDE_EVIDENCE = -2.0


class Track:
    def __init__(self, views: Sequence[View], *, hand_length: float) -> None:
        self.id: int | None = None
        """Given when the hand is first reported."""
        self.side = Side.RIGHT if sum(view.rightness for view in views) > 0 else Side.LEFT
        self.shape = ShapeBelief(hand_length)
        self.views = {view.eye: view for view in views}
        """What each eye sees in the current frame."""
        self.expectation: Expectation | None = None
        self.is_measured = False
        """Whether the hand's size has been measured in stereo."""
        self._filter: PoseFilter | None = None
        self._side_evidence = 0.0

    @property
    def has_wrong_side(self) -> bool:
        return self._side_evidence < _WRONG_SIDE_EVIDENCE

    @property
    def last_seen(self) -> float:
        return self._filter.stamp if self._filter else -np.inf

    @property
    def skeleton(self) -> Skeleton | None:
        return self._filter.skeleton if self._filter else None

    def begin_frame(self, stamp: float) -> None:
        self.views = {}
        self.expectation = self._filter.expect(stamp) if self._filter else None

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

    def fit_anew(self, sightings: Sequence[Sighting], *, hand_length: float) -> Fit:
        """Fit from the expected pose and, where that fails, from the first sighting alone."""
        fits = []
        if self.expectation:
            fits.append(self.fit(self.expectation.skeleton, sightings))
            if fits[0].cost < _POOR_COST * len(sightings):
                return fits[0]
        points = sightings[0].points(TYPICAL_BONE_TOTAL * hand_length / TYPICAL_HAND_LENGTH)
        start = rough_skeleton(self.side, points, self.shape.mean)
        fits.append(self.fit(start, sightings, iterations=_FRESH_ITERATIONS))
        return min(fits, key=lambda fit: fit.cost)

    def fit(self, start: Skeleton, sightings: Sequence[Sighting], *, iterations: int = 6) -> Fit:
        return fit_skeleton(
            start, sightings, shape=self.shape, expectation=self.expectation, iterations=iterations
        )

    def forget_motion(self) -> None:
        self._filter = self.expectation = None

    def advance(self, fit: Fit, stamp: float, *, smoothing: float, learn: bool) -> Skeleton:
        """End the frame with this fit, and return the smoothed skeleton."""
        evidence = self._side_evidence + np.mean([*map(self.agreement, self.views.values())])
        self._side_evidence = min(float(evidence), _MAX_SIDE_EVIDENCE)
        if learn:
            self.shape.learn(fit.skeleton.shape, fit.shape_information)
        if self._filter is None or self.expectation is None:
            self._filter = PoseFilter(fit, stamp)
            return fit.skeleton
        return self._filter.update(fit, self.expectation.skeleton, stamp, strength=smoothing)
