"""Finger retargeting: a robot hand's joints that put its fingertips as the operator's are."""

from collections.abc import Mapping

import mink
import mujoco
import numpy as np

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry.arrays import Array, norm
from hand_pose_ros.geometry.skeleton import FINGER_JOINTS, TIPS, bone_lengths
from hand_pose_ros.teleop.operator_hand import Gesture
from hand_pose_ros.teleop.robot_hand import RobotHand
from hand_pose_ros.teleop.settings import TeleopSettings

RAMP_TIME = 1.0
"""Seconds over which the speed limit rises from zero after engaging."""
PINCH_RANGE, PINCH_COST = (0.025, 0.06), (4.0, 0.0)
"""As a fingertip nears the thumb's, the gap between them comes to matter more than their places."""
POSTURE_COST = 0.004
"""A light pull to mid-range, which keeps a straight finger from buckling backwards."""
COUPLING_COST = 10.0
DAMPING = 1e-3
MIN_FINGER_LENGTH = 0.02


class FingertipTask(mink.Task):
    """Each tip's place, then the vector from the thumb's tip to each other tip."""

    def __init__(self, hand: RobotHand) -> None:
        count = len(hand.sites)
        self._hand = hand
        self._mix = np.vstack([np.eye(count), np.eye(count)[1:] - np.eye(count)[0]])
        self._driven = np.isin(np.arange(hand.model.nv), hand.indices)
        self.target = np.zeros((len(self._mix), 3))
        super().__init__(cost=np.ones(self.target.size))

    def compute_error(self, configuration: mink.Configuration) -> Array:
        return (self._mix @ configuration.data.site_xpos[self._hand.sites] - self.target).ravel()

    def compute_jacobian(self, configuration: mink.Configuration) -> Array:
        model, sites = self._hand.model, self._hand.sites
        jacobians = np.empty((len(sites), 3, model.nv))
        for site, jacobian in zip(sites, jacobians, strict=True):
            mujoco.mj_jacSite(model, configuration.data, jacobian, None, site)
        return np.tensordot(self._mix, jacobians, 1).reshape(-1, model.nv) * self._driven


class Fingers:
    def __init__(self, settings: TeleopSettings) -> None:
        self._hand = hand = RobotHand(settings.finger_model, settings.fingertips)
        if len(settings.finger_start) not in (0, len(hand.joint_names)):
            raise InputError(
                f"expected a finger_start for each of {hand.joint_names}, "
                f"got {len(settings.finger_start)} numbers"
            )
        self._assumed = np.array(settings.finger_start) if settings.finger_start else None
        self._positions: Array | None = None
        self._speeds = settings.finger_speed * (hand.high - hand.low)
        self._elapsed = 0.0
        self.hindrance: str | None = None

        thumbward = 1.0 if settings.side == "left" else -1.0
        wrist_axes = np.array([(0, 0, -1), (thumbward, 0, 0), (0, -1, 0)])
        self._robot_from_wrist = hand.axes.T @ wrist_axes

        self._configuration = mink.Configuration(hand.model)
        self._limits = [mink.ConfigurationLimit(hand.model)]
        self._tips = FingertipTask(hand)
        posture = mink.PostureTask(hand.model, cost=POSTURE_COST)
        posture.set_target(self._whole((hand.low + hand.high) / 2))
        self._tasks: list[mink.Task] = [self._tips, posture]
        if hand.model.neq:
            self._tasks.append(mink.EqualityConstraintTask(hand.model, cost=COUPLING_COST))

    def engage(self, joints: Mapping[str, float]) -> None:
        names = self._hand.joint_names
        measured = all(name in joints for name in names)
        self._positions = np.array([joints[name] for name in names]) if measured else self._assumed
        self._elapsed = 0.0

    def step(self, gesture: Gesture, dt: float) -> dict[str, float] | None:
        """The joints' positions, or None to leave the fingers as they are."""
        hand = self._hand
        if self._positions is None:
            self.hindrance = "the fingers hold: joint_states did not say where they are"
            return None
        if not self._aim(gesture):
            self.hindrance, self._elapsed = "the fingers hold: yours are not seen well", 0.0
            return None
        positions = np.clip(self._positions, hand.low, hand.high)
        self._configuration.update(self._whole(positions))
        try:
            change = mink.solve_ik(
                self._configuration, self._tasks, 1.0, "daqp", DAMPING, limits=self._limits
            )[hand.indices]
        except mink.NoSolutionFound:
            self.hindrance = "the fingers hold: no way to follow yours was found"
            return None
        # One factor for all, so that coupled joints stay in step.
        allowed = dt * min(self._elapsed / RAMP_TIME, 1.0)
        needed = np.abs(change / self._speeds).max()
        change *= allowed / needed if needed > allowed else 1.0
        self._elapsed += dt
        self._positions = np.clip(positions + change, hand.low, hand.high)
        if self._assumed is not None:
            self._assumed = self._positions
        self.hindrance = None
        return dict(zip(hand.joint_names, self._positions.tolist(), strict=True))

    def _whole(self, positions: Array) -> Array:
        whole = self._hand.model.qpos0.copy()
        whole[self._hand.indices] = positions
        return whole

    def _aim(self, gesture: Gesture) -> bool:
        hand, count = self._hand, len(self._hand.sites)
        lengths = bone_lengths(gesture.joints).reshape(5, 4)[:count, 1:].sum(axis=1)
        if not gesture.trusted[TIPS[:count]].all() or lengths.min() < MIN_FINGER_LENGTH:
            return False
        joints = gesture.joints @ self._robot_from_wrist.T
        tips, knuckles = joints[TIPS[:count]], joints[FINGER_JOINTS[:count, 0]]
        scales = hand.lengths / lengths
        places = hand.knuckles + scales[:, None] * np.matvec(hand.splays, tips - knuckles)
        # Robots' thumbs are mounted in all manner of ways, so its tip goes by the index knuckle.
        places[0] = hand.knuckles[1] + scales[1] * (tips[0] - knuckles[1])
        pinches = tips[1:] - tips[0]
        self._tips.target = np.vstack([places, scales[1] * pinches])
        costs = np.interp(norm(pinches), PINCH_RANGE, PINCH_COST)
        self._tips.cost = np.repeat([*np.ones(count), *costs], 3)
        return True
