"""The state machine that joins the deadman, the hand and the robot."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING

import numpy as np

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import Hand
from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.teleop.clutch import Clutch
from hand_pose_ros.teleop.deadman import Deadman
from hand_pose_ros.teleop.gripper import Gripper
from hand_pose_ros.teleop.limits import Follower
from hand_pose_ros.teleop.operator_hand import OperatorWatch
from hand_pose_ros.teleop.poses import Pose
from hand_pose_ros.teleop.settings import TeleopSettings
from hand_pose_ros.teleop.timing import Instant
from hand_pose_ros.teleop.tool import ToolWatch

if TYPE_CHECKING:
    from hand_pose_ros.teleop.fingers import Fingers

MOVED_DISTANCE, MOVED_ANGLE = 0.02, 0.1
"""A stopped tool this far from its held pose was moved by others, and is not pulled back."""
JOINT_TIMEOUT = 0.5
MAX_STEP = 2.0
"""A late step covers at most so many periods, so that no command leaps to catch up."""


class State(Enum):
    IDLE = auto()
    ENGAGED = auto()
    STOPPED = auto()


@dataclass(frozen=True, kw_only=True, eq=False)
class Command:
    """What to send now, in SI units in the base frame. For a None, send nothing."""

    state: State
    reason: str
    linear: Array = field(default_factory=lambda: np.zeros(3))
    angular: Array = field(default_factory=lambda: np.zeros(3))
    pose: Pose | None = None
    """For `command="pose"`, in place of the two velocities."""
    gripper: Array | None = None
    fingers: dict[str, float] | None = None


class Teleop:
    """Feed it whatever arrives, and call `step` at `settings.rate`.

    The rules are checked before and after every input, not only at a step, so that a fault stops
    the robot even when good data follows it at once.
    """

    def __init__(self, settings: TeleopSettings | None = None) -> None:
        self.settings = settings = settings or TeleopSettings()
        self._deadman = Deadman(timeout=settings.deadman_timeout)
        self._operator = OperatorWatch(settings)
        self._tool = ToolWatch(settings)
        self._gripper = Gripper(settings) if settings.gripper_open else None
        self._fingers = _load_fingers(settings) if settings.finger_model else None
        self._joints: dict[str, tuple[float, float]] = {}
        self._engagement: tuple[Clutch, Follower] | None = None
        self._stop_reason: str | None = None
        self._held: Pose | None = None
        self._last_seen: Instant | None = None
        self._last_step = -math.inf

    @property
    def engaged(self) -> bool:
        return self._engagement is not None

    def on_deadman(self, down: bool, now: Instant) -> None:
        self._enforce(now)
        self._deadman.receive(down, now)
        self._enforce(now)
        if not down:
            self._stop_reason = None

    def on_hands(
        self,
        hands: Sequence[Hand],
        now: Instant,
        *,
        stamp: float,
        frame_id: str,
        camera: Pose | None = None,
        camera_stamp: float | None = None,
    ) -> None:
        """`view="tf"` needs the camera's pose in the base frame, with a stamp unless static."""
        self._enforce(now)
        self._operator.receive(
            hands, now, stamp=stamp, frame_id=frame_id, camera=camera, camera_stamp=camera_stamp
        )
        self._enforce(now)

    def on_tool(self, pose: Pose, now: Instant, *, stamp: float | None) -> None:
        """The tool in the base frame. The stamp is None for a transform that is wholly static."""
        self._enforce(now)
        self._tool.receive(pose, stamp, now)
        self._enforce(now)

    def on_joints(self, positions: Mapping[str, float], now: Instant) -> None:
        """Measured positions of any of the gripper's and the robot hand's joints."""
        self._joints |= {
            name: (position, now.steady)
            for name, position in positions.items()
            if math.isfinite(position)
        }

    def stop(self, reason: str) -> None:
        """Stop until the deadman is released and pressed again."""
        self._deadman.use_press()
        if self._engagement:
            self._engagement, self._operator.locked = None, False
            self._stop_reason, self._held = reason, None

    def step(self, now: Instant) -> Command:
        self._enforce(now)
        dt = min(now.steady - self._last_step, MAX_STEP / self.settings.rate)
        self._last_step = now.steady
        if not self._engagement and self._deadman.is_new_press(now) and not self._problem(now):
            self._engage(now)
        return self._follow(dt) if self._engagement else self._stand_still(now)

    def _problem(self, now: Instant) -> str | None:
        return self._deadman.problem(now) or self._tool.problem(now) or self._operator.problem(now)

    def _enforce(self, now: Instant) -> None:
        if self._last_seen and now.jumped_since(self._last_seen):
            self.stop("the clock jumped")
        self._last_seen = now
        if self._engagement and (problem := self._problem(now)):
            self.stop(problem)

    def _engage(self, now: Instant) -> None:
        gesture, tool = self._operator.gesture, self._tool.pose
        assert gesture is not None
        assert tool is not None
        self._operator.locked = True
        clutch = Clutch(self.settings, wrist=gesture.wrist, tool=tool)
        self._engagement = clutch, Follower(self.settings, tool)
        if self._gripper:
            self._gripper.engage(self._fresh_joints(now))
        if self._fingers:
            self._fingers.engage(self._fresh_joints(now))

    def _follow(self, dt: float) -> Command:
        gesture, tool = self._operator.gesture, self._tool.pose
        assert self._engagement is not None
        assert gesture is not None
        assert tool is not None
        clutch, follower = self._engagement
        follower.step(clutch.goal(gesture.wrist), tool, dt)
        gripper = self._gripper.step(gesture, dt) if self._gripper else None
        fingers = self._fingers.step(gesture, dt) if self._fingers else None
        parts = (follower, self._gripper, self._fingers)
        return Command(
            state=State.ENGAGED,
            reason="; ".join(part.hindrance for part in parts if part and part.hindrance),
            linear=follower.linear,
            angular=follower.angular,
            pose=follower.pose,
            gripper=gripper,
            fingers=fingers,
        )

    def _stand_still(self, now: Instant) -> Command:
        tool = self._tool.pose
        if tool and not (
            self._held and self._held.is_near(tool, distance=MOVED_DISTANCE, angle=MOVED_ANGLE)
        ):
            self._held = tool
        deadman = self._deadman.problem(now)
        problems = [deadman, self._tool.problem(now), self._operator.problem(now)]
        if not self._deadman.down or (self._deadman.is_new_press(now) and not deadman):
            state = State.IDLE
        else:
            state = State.STOPPED
            problems = [self._stop_reason, *problems, "release the deadman and press it again"]
        reason = "; ".join(dict.fromkeys(filter(None, problems)))
        return Command(state=state, reason=reason, pose=self._held)

    def _fresh_joints(self, now: Instant) -> dict[str, float]:
        return {
            name: position
            for name, (position, arrival) in self._joints.items()
            if now.steady - arrival <= JOINT_TIMEOUT
        }


def _load_fingers(settings: TeleopSettings) -> "Fingers":
    try:
        from hand_pose_ros.teleop.fingers import Fingers
    except ModuleNotFoundError as error:
        raise InputError(
            f"finger_model needs {error.name}: install this package's `fingers` extra"
        ) from error
    return Fingers(settings)
