"""Everything that is in one picture, in the rig's frame."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from scipy.spatial.transform import Rotation

from hand_pose_ros.geometry import Rig, Side
from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.geometry.skeleton import FINGER_JOINTS
from training.synthetic.articulation import Articulation, articulate, turn
from training.synthetic.lighting import Lighting
from training.synthetic.looks import Look
from training.synthetic.sensor import Sensor
from training.synthetic.subjects import Subject
from training.synthetic.template import axes_along


@dataclass(frozen=True, kw_only=True, eq=False)
class PosedHand:
    subject: Subject
    look: Look
    side: Side
    angles: Array
    """(5, 4), as in `articulation`."""
    position: Array
    """Of the wrist."""
    rotation: Array
    """The wrist's axes as columns: +y out of the back, -z to the middle knuckle."""
    wrist_bend: tuple[float, float] = (0.0, 0.0)
    """Radians by which the forearm leaves the hand's line, about the wrist's x and y."""
    travel: Array = field(default_factory=lambda: np.zeros(3))
    """How far the hand moves while the shutter is open."""

    def other(self) -> Self:
        """The same person's other hand."""
        return replace(self, side=Side.LEFT if self.side is Side.RIGHT else Side.RIGHT)

    @cached_property
    def articulation(self) -> Articulation:
        return articulate(self.subject, self.angles)

    @property
    def forearm(self) -> Array:
        return turn(0, self.wrist_bend[0]) @ turn(1, self.wrist_bend[1])

    def place(self, points: Array) -> Array:
        """Points of the right hand in its wrist's axes, as this hand's in the rig's frame."""
        mirror = (-1.0 if self.side is Side.LEFT else 1.0, 1.0, 1.0)
        return points @ (self.rotation * mirror).T + self.position

    @cached_property
    def joints(self) -> Array:
        return self.place(self.articulation.joints)

    @property
    def orientations(self) -> Array:
        """(21, 4) quaternions of the joints' axes; a fingertip has those of its bone."""
        backs = self.place(self.articulation.axes[..., 1]) - self.position
        axes = axes_along(-np.diff(self.joints[FINGER_JOINTS], axis=1), backs)[:, [0, 1, 2, 2]]
        return Rotation.from_matrix([self.rotation, *axes.reshape(-1, 3, 3)]).as_quat()

    @property
    def centre(self) -> Array:
        """Of the joints' bounding box."""
        return (self.joints.min(axis=0) + self.joints.max(axis=0)) / 2

    @cached_property
    def spheres(self) -> Array:
        """The hand's spheres, then some along the forearm."""
        arm = [(*self.forearm[:, 2] * z, 0.02 + z / 12) for z in np.arange(0.01, 0.3, 0.05)]
        spheres = np.concatenate([self.articulation.spheres, arm])
        return np.column_stack([self.place(spheres[:, :3]), spheres[:, 3]])


@dataclass(frozen=True, kw_only=True, eq=False)
class Prop:
    """A rounded solid: clutter, or something held."""

    position: Array
    rotation: Array
    half_size: Array
    roundness: tuple[float, float]
    colour: Array
    pattern: float = 0.0
    """How much of the backdrop's picture is printed on it."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Backdrop:
    """Walls, with a picture thrown on them from the left eye."""

    picture: Path | int
    planes: Array
    """(n, 3): a plane holds the points whose dot product with its row is one."""
    picture_from_bearing: Array
    """(2, 3), affine, from stereographic bearings to the picture's unit square."""
    contrast: float
    plain_colour: Array
    """What the picture fades to as its contrast falls."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Scene:
    rig: Rig
    hands: tuple[PosedHand, ...]
    """At most two."""
    props: tuple[Prop, ...]
    backdrop: Backdrop
    lighting: Lighting
    sensors: tuple[Sensor, ...]
