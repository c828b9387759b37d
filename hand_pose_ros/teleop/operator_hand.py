"""The operator's hand: which one it is, and whether what the tracker says of it can be trusted."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from hand_pose_ros.geometry import DepthSource, Hand
from hand_pose_ros.geometry.arrays import Array, norm
from hand_pose_ros.geometry.skeleton import WRIST
from hand_pose_ros.teleop.clutch import camera_pose
from hand_pose_ros.teleop.poses import Pose
from hand_pose_ros.teleop.settings import TeleopSettings
from hand_pose_ros.teleop.timing import Feed, Instant, stamp_problem

# What a wrist may move between two frames beyond what its speed explains, and how fast it turns.
NOISE_DISTANCE, NOISE_ANGLE = 0.03, 0.35
MAX_TURN_RATE = 10.0
MAX_REACH = 10.0
"""Metres from the camera beyond which a joint is nonsense."""
WINDOW = 3
"""Frames whose median is followed, so that no single frame can move the robot."""


@dataclass(frozen=True, eq=False)
class Gesture:
    wrist: Pose
    """Along the base frame's axes."""
    joints: Array
    """(21, 3) in the wrist's frame."""
    trusted: Array
    """(21,) whether each joint is known well enough to follow."""


class UnusableFrameError(Exception):
    """Says why a frame cannot be followed."""


class OperatorWatch:
    def __init__(self, settings: TeleopSettings) -> None:
        self._settings = settings
        self._feed = Feed(
            "the hand tracking", timeout=settings.hand_timeout, max_age=settings.max_hand_age
        )
        self._view: Pose | None = None
        if settings.view != "tf":
            self._view = camera_pose(settings.view, operator_yaw=settings.operator_yaw)
        self._recent: deque[Gesture] = deque(maxlen=WINDOW)
        self._last: Hand | None = None
        self._frame_id = ""
        self._fault: str | None = None
        self.locked = False
        """Whether to stay with the present hand and ignore all others."""
        self.gesture: Gesture | None = None
        """To be followed only while there is no `problem`."""

    def receive(
        self,
        hands: Sequence[Hand],
        now: Instant,
        *,
        stamp: float,
        frame_id: str,
        camera: Pose | None,
        camera_stamp: float | None,
    ) -> None:
        if gap := self._feed.problem(now):
            self._refuse(gap)
        interval = self._feed.receive(stamp, now)
        if interval == 0:
            return
        try:
            camera = self._view or self._checked_camera(camera, camera_stamp, frame_id, now)
            hand = self._choose(hands)
            self._check_quality(hand)
            gesture = self._read(hand, camera)
            if self._recent:
                self._check_continuity(hand, gesture, frame_id, interval)
        except UnusableFrameError as error:
            self._refuse(str(error))
            return
        self._last, self._frame_id = hand, frame_id
        self._recent.append(gesture)
        if len(self._recent) == WINDOW:
            self._fault, self.gesture = None, _median(self._recent)

    def problem(self, now: Instant) -> str | None:
        return self._feed.problem(now) or self._fault

    def _refuse(self, reason: str) -> None:
        """Distrust the hand until a whole window of good frames has come."""
        self._recent.clear()
        self._fault = reason

    def _checked_camera(
        self, camera: Pose | None, stamp: float | None, frame_id: str, now: Instant
    ) -> Pose:
        what = f"TF from {self._settings.base_frame} to the camera's frame '{frame_id}'"
        if camera is None or not camera.is_finite():
            raise UnusableFrameError(f"{what} is missing")
        max_age = self._settings.tool_timeout
        if stamp is not None and (stale := stamp_problem(what, stamp, now, max_age=max_age)):
            raise UnusableFrameError(stale)
        return camera

    def _choose(self, hands: Sequence[Hand]) -> Hand:
        side = self._settings.side
        candidates = [hand for hand in hands if hand.side == side]
        if self.locked and self._last:
            candidates = [hand for hand in candidates if hand.id == self._last.id]
            if not candidates:
                raise UnusableFrameError(f"the {side} hand that engaged was lost")
        if not candidates:
            raise UnusableFrameError(f"no {side} hand is in view")
        if len(candidates) > 1:
            raise UnusableFrameError(f"several {side} hands are in view, and any may be yours")
        return candidates[0]

    def _check_quality(self, hand: Hand) -> None:
        if hand.depth_source == DepthSource.ASSUMED_LENS:
            raise UnusableFrameError("the depth comes from an assumed lens (calibrate the camera)")
        if not (
            (np.abs(hand.joints) < MAX_REACH).all()
            and abs(norm(hand.orientations[WRIST]) - 1) < 0.1
            and np.isfinite(hand.score)
        ):
            raise UnusableFrameError("the hand holds a number that is not finite or not possible")
        if hand.score < self._settings.min_hand_score:
            raise UnusableFrameError("the hand's score is below min_hand_score")
        if not hand.sigma[WRIST] <= self._settings.max_sigma:
            raise UnusableFrameError("the wrist's expected error is above max_sigma")

    def _read(self, hand: Hand, camera: Pose) -> Gesture:
        position = hand.joints[WRIST]
        rotation = Rotation.from_quat(hand.orientations[WRIST]).as_matrix()
        return Gesture(
            wrist=Pose(camera.position + camera.rotation @ position, camera.rotation @ rotation),
            joints=(hand.joints - position) @ rotation,
            trusted=hand.sigma <= self._settings.max_sigma,
        )

    def _check_continuity(
        self, hand: Hand, gesture: Gesture, frame_id: str, interval: float
    ) -> None:
        assert self._last is not None
        if interval < 0:
            raise UnusableFrameError("the hand's stamps jumped back in time")
        if frame_id != self._frame_id:
            raise UnusableFrameError("the camera's frame changed")
        if hand.id != self._last.id:
            raise UnusableFrameError("another hand has taken the last one's place")
        if hand.depth_source != self._last.depth_source:
            raise UnusableFrameError("the depth's source changed")
        if not self._recent[-1].wrist.is_near(
            gesture.wrist,
            distance=NOISE_DISTANCE + self._settings.max_hand_speed * interval,
            angle=NOISE_ANGLE + MAX_TURN_RATE * interval,
        ):
            raise UnusableFrameError("the wrist jumped (a tracking glitch, or too quick a move)")


def _median(gestures: Sequence[Gesture]) -> Gesture:
    rotations = np.array([gesture.wrist.rotation for gesture in gestures])
    distances = norm((rotations[:, None] - rotations).reshape(WINDOW, WINDOW, 9))
    return Gesture(
        wrist=Pose(
            np.median([gesture.wrist.position for gesture in gestures], axis=0),
            rotations[distances.sum(axis=0).argmin()],
        ),
        joints=np.median([gesture.joints for gesture in gestures], axis=0),
        trusted=np.all([gesture.trusted for gesture in gestures], axis=0),
    )
