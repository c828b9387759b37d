"""A robot hand's kinematics, and how it lies against a human hand, worked out from its model."""

from collections.abc import Sequence

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry.arrays import cross, norm, unit
from hand_pose_ros.teleop.robot_models import read_model


class RobotHand:
    """Its fingers, thumb first, must be about straight when every joint is at zero."""

    def __init__(self, name: str, fingertips: Sequence[str]) -> None:
        self.model = model = _kinematic_model(name, fingertips)
        self.sites = [model.site(tip).id for tip in fingertips]
        chains = [_joints_above(model, model.site_bodyid[site]) for site in self.sites]
        # Joints that carry every finger, as a wrist's or an arm's do, are not ours to move.
        shared = set.intersection(*map(set, chains))
        chains = [[joint for joint in chain if joint not in shared] for chain in chains]
        if not all(chains):
            raise InputError(f"expected each fingertip on a finger of its own, got {fingertips}")

        joints = sorted({joint for chain in chains for joint in chain})
        self.joint_names = [model.joint(joint).name for joint in joints]
        if unlimited := [model.joint(j).name for j in joints if not model.jnt_limited[j]]:
            raise InputError(f"expected limits on every finger joint, got none on {unlimited}")
        self.indices = model.jnt_qposadr[joints]
        self.low, self.high = model.jnt_range[joints].T

        data = mujoco.MjData(model)
        mujoco.mj_kinematics(model, data)
        straight = data.site_xpos[self.sites]
        self.knuckles = data.xanchor[[chain[0] for chain in chains]]
        self.lengths = norm(straight - self.knuckles)
        data.qpos[self.indices] = (self.low + self.high) / 2
        mujoco.mj_kinematics(model, data)
        curl = (data.site_xpos[self.sites] - straight)[1:].sum(axis=0)

        along = unit((straight - self.knuckles)[1:].sum(axis=0))
        across = self.knuckles[1 if len(chains) > 2 else 0] - self.knuckles[-1]
        across = unit(across - along * (across @ along))
        palmward = cross(along, across)
        self.axes = np.array([along, across, palmward * np.copysign(1, palmward @ curl)])
        """Rows: along the fingers, towards the thumb, out of the palm."""
        if not (np.isfinite(self.axes).all() and self.lengths.all()):
            raise InputError(
                f"expected the tips of fingers that lie side by side, got {fingertips}"
            )
        self.splays = np.array(
            [Rotation.align_vectors(way, along)[0].as_matrix() for way in straight - self.knuckles]
        )
        """Each finger's turn from `along` to the way that it is mounted."""


def _kinematic_model(name: str, fingertips: Sequence[str]) -> mujoco.MjModel:
    """The model without its shapes, so that its mesh files are not needed."""
    spec = read_model(name)
    for kind in ("sensors", "pairs", "keys", "geoms", "meshes"):
        for element in getattr(spec, kind):
            spec.delete(element)
    for joint in spec.joints:
        if joint.type in (mujoco.mjtJoint.mjJNT_FREE, mujoco.mjtJoint.mjJNT_BALL):
            spec.delete(joint)
    spec.compiler.boundmass = spec.compiler.boundinertia = 1e-6
    for tip in fingertips:
        if spec.site(tip) is None:
            if spec.body(tip) is None:
                known = ", ".join(each.name for each in (*spec.bodies[1:], *spec.sites))
                raise InputError(f"expected a fingertip among {known}, got '{tip}'")
            spec.body(tip).add_site(name=tip)
    try:
        return spec.compile()
    except ValueError as error:
        raise InputError(f"{name} cannot be used as a robot hand: {error}") from None


def _joints_above(model: mujoco.MjModel, body: int) -> list[int]:
    """From the root outwards."""
    if body == 0:
        return []
    first = model.body_jntadr[body]
    own = range(first, first + model.body_jntnum[body])
    return [*_joints_above(model, model.body_parentid[body]), *own]
