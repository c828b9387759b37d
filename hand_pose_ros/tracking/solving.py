"""From a track's views to a hand: fit, refine, fit again and smooth."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hand_pose_ros.geometry import DepthSource, Hand, Rig
from hand_pose_ros.geometry.arrays import Array, norm
from hand_pose_ros.geometry.kinematics import Skeleton
from hand_pose_ros.geometry.skeleton import TIPS
from hand_pose_ros.tracking.estimate import Images
from hand_pose_ros.tracking.fit import Fit
from hand_pose_ros.tracking.matching import Match, disparity_sighting
from hand_pose_ros.tracking.refine import Refiner
from hand_pose_ros.tracking.sighting import Sighting
from hand_pose_ros.tracking.track import Track

_MOST_REFINEMENTS = 3
_SETTLED_MOVE = 0.014
"""Metres. A refinement that moves the joints by more had a poor guide, and is repeated."""

_MIN_LIKENESS = 0.5
"""Below this, the eyes may not both see the hand."""
_SURE_SIGMA = 0.007
"""Metres sideways, for a fingertip."""

_SIGMA_GAIN = 2.0
"""The fit takes the joints' errors to be independent, which they are not."""
_SCALE_SIGMAS = {DepthSource.HAND_SIZE: 0.07, DepthSource.ASSUMED_LENS: 0.25}
"""Shares of the distance that one camera's depth is off by, for a hand of unmeasured size."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Solution:
    fit: Fit
    depth_source: DepthSource
    refinement: Sighting | None

    @property
    def likeness(self) -> float:
        return self.refinement.likeness if self.refinement else 0.0

    @cached_property
    def is_clear(self) -> bool:
        """Whether the refiner has seen the hand in both eyes, and is sure of most fingertips."""
        if self.refinement is None or self.likeness <= _MIN_LIKENESS:
            return False
        sigmas = self.refinement.ray_sigma * np.exp(self.refinement.log_ranges)
        return bool((sigmas[TIPS] < _SURE_SIGMA).sum() > len(TIPS) / 2)


def solve(track: Track, rig: Rig, images: Images, refine: Refiner | None) -> Solution | None:
    """The skeleton that explains the track's views; None if no real hand does."""
    match = track.match
    sightings = [view.sighting for view in track.views.values()]
    if match:
        sightings.append(disparity_sighting(rig, match))
    length = (match or track.shape).hand_length
    fit = track.fit_anew(sightings, length)
    if not _is_in_front(fit):
        return None

    if refine and (match or track.is_measured):
        refined = _refined(track, fit.skeleton, rig, images, refine)
        # With a view from one eye alone, the refiner may still see the hand in both.
        if refined and (match or refined.likeness > _MIN_LIKENESS):
            return refined
    if match:
        source = DepthSource.STEREO
    else:
        calibrated = rig.eyes[0].camera.calibrated
        source = DepthSource.HAND_SIZE if calibrated else DepthSource.ASSUMED_LENS
    return Solution(fit=fit, depth_source=source, refinement=None)


def carry_on(track: Track, rig: Rig, images: Images, refine: Refiner) -> Solution | None:
    """Refine from where the last frames put the hand."""
    return _refined(track, track.guide(), rig, images, refine)


def report(track: Track, solution: Solution, skeleton: Skeleton, rig: Rig) -> Hand:
    """The hand as users get it, for the smoothed skeleton."""
    assert track.id is not None
    left, match = rig.eyes[0], track.match
    return Hand(
        id=track.id,
        side=skeleton.side,
        score=max(view.presence for view in track.views.values()),
        depth_source=solution.depth_source,
        joints=skeleton.joints.copy(),
        orientations=skeleton.orientations,
        sigma=_sigma(track, solution),
        pixels=left.project(skeleton.joints),
        angles=skeleton.reported_angles,
        measured_joints=_measured_joints(solution, match),
        eye_disagreement=np.abs(match.row_errors).mean() * left.camera.fy if match else None,
        refined=solution.refinement is not None,
    )


def _refined(
    track: Track, guide: Skeleton, rig: Rig, images: Images, refine: Refiner
) -> Solution | None:
    solution = None
    for _ in range(_MOST_REFINEMENTS):
        sighting = refine(rig, list(images.values()), guide.joints)
        if sighting is None:
            break
        # The views have had their say through the guide, but for joints that the refiner lacks.
        views = [
            view.sighting.of_joints(sighting.unseen)
            for view in track.views.values()
            if sighting.unseen.any()
        ]
        fit = track.fit(guide, [sighting, *views])
        if not _is_in_front(fit):
            break
        solution = Solution(fit=fit, depth_source=DepthSource.STEREO, refinement=sighting)
        if track.expectation and norm(fit.skeleton.joints - guide.joints).mean() < _SETTLED_MOVE:
            break
        guide = fit.skeleton
    return solution


def _measured_joints(solution: Solution, match: Match | None) -> Array | None:
    if solution.refinement:
        return solution.refinement.points(bone_total=0)
    return match.points if match else None


def _is_in_front(fit: Fit) -> bool:
    return bool(np.isfinite(fit.cost) and fit.skeleton.joints[:, 2].mean() > 0)


def _sigma(track: Track, solution: Solution) -> Array:
    sigma = _SIGMA_GAIN * solution.fit.joint_sigma
    if solution.refinement:
        sigma[solution.refinement.unseen] = np.inf
    if track.is_measured:
        return sigma
    distances = norm(solution.fit.skeleton.joints)
    return np.hypot(sigma, _SCALE_SIGMAS[solution.depth_source] * distances)
