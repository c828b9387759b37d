"""Chasing a goal within the limits on speed, acceleration, workspace and lead."""

import numpy as np

from hand_pose_ros.geometry.arrays import Array, norm
from hand_pose_ros.teleop.poses import Pose
from hand_pose_ros.teleop.settings import TeleopSettings

WALL_BRAKING = 0.5
"""The share of the acceleration planned for each wall, so that three at a corner fit within it."""
WALL_MARGIN = 0.005
"""Metres that a goal may lie outside the workspace before the operator is told."""
STUCK_TIME, STUCK_DISTANCE, STUCK_ANGLE = 0.5, 0.02, 0.2
"""The operator is told of a tool that stands still for so long, so far from its goal."""


def capped(vector: Array, length: float) -> Array:
    size = norm(vector)
    return vector if size <= length else vector * (length / size)


def approach_speed(distance: Array, *, gain: float, braking: float) -> Array:
    """`gain * distance` close by, and farther off no more than `braking` can take away in time."""
    knee = braking / gain
    return np.sqrt(2 * braking * np.maximum(distance, 0) + knee**2) - knee


class Follower:
    """The motion of one engagement. It starts from rest, at the tool."""

    def __init__(self, settings: TeleopSettings, tool: Pose) -> None:
        self._settings = settings
        # A tool that starts outside the box is not pulled in, and may go no farther out.
        self._low = np.minimum(settings.workspace_min, tool.position)
        self._high = np.maximum(settings.workspace_max, tool.position)
        self._rest, self._stuck_for = tool, 0.0
        self.linear, self.angular = np.zeros(3), np.zeros(3)
        self.pose = tool
        """The integral of the velocities, for an arm that takes poses."""
        self.hindrance: str | None = None

    def step(self, goal: Pose, tool: Pose, dt: float) -> None:
        settings = self._settings
        inside = np.clip(goal.position, self._low, self._high)
        shift, turn = tool.motion_to(Pose(inside, goal.rotation))
        if settings.command == "pose":
            # A blocked arm must not find a distant target waiting when it comes free.
            led = tool.moved(
                capped(shift, settings.max_lead), capped(turn, settings.max_angular_lead)
            )
            self._accelerate(self.pose.position, *self.pose.motion_to(led), dt)
            self.pose = self.pose.moved(self.linear * dt, self.angular * dt)
        else:
            self._accelerate(tool.position, shift, turn, dt)

        lagging = norm(shift) > STUCK_DISTANCE or norm(turn) > STUCK_ANGLE
        if lagging and tool.is_near(self._rest, distance=0.001, angle=0.01):
            self._stuck_for += dt
        else:
            self._rest, self._stuck_for = tool, 0.0
        self.hindrance = None
        if self._stuck_for > STUCK_TIME:
            self.hindrance = "the arm is not following its commands (check its controller)"
        elif norm(goal.position - inside) > WALL_MARGIN:
            self.hindrance = "the hand is asking for a place outside the workspace"

    def _accelerate(self, position: Array, shift: Array, turn: Array, dt: float) -> None:
        settings = self._settings
        wanted = self._towards(turn, settings.max_angular_speed, settings.max_angular_acceleration)
        change = capped(wanted - self.angular, settings.max_angular_acceleration * dt)
        self.angular = self.angular + change

        down, up = approach_speed(
            np.array([position - self._low, self._high - position]),
            gain=settings.gain,
            braking=WALL_BRAKING * settings.max_acceleration,
        )
        wanted = self._towards(shift, settings.max_speed, settings.max_acceleration)
        # Braking for the walls has first call on the acceleration; the goal gets the rest.
        allowance = settings.max_acceleration * dt
        braking = capped(np.clip(self.linear, -down, up) - self.linear, allowance)
        braked = self.linear + braking
        left = max(allowance - float(norm(braking)), 0.0)
        self.linear = braked + capped(np.clip(wanted, -down, up) - braked, left)

    def _towards(self, error: Array, speed: float, acceleration: float) -> Array:
        gain = self._settings.gain
        approach = float(approach_speed(norm(error), gain=gain, braking=acceleration))
        return capped(gain * error, min(speed, approach))
