"""The arm on a table, with a cube and a mark to put it on."""

from typing import Literal

import mujoco

from hand_pose_ros.teleop.robot_models import EXAMPLES, locate, read_model

type EndEffector = Literal["gripper", "allegro"]

PANDA = f"{EXAMPLES}robots/panda_description/urdf/panda.urdf"
ALLEGRO = f"{EXAMPLES}robots/allegro_hand_description/urdf/allegro_right_hand.urdf"
ARM_JOINTS = tuple(f"panda_joint{number}" for number in range(1, 8))
GRIPPER_JOINT = "panda_finger_joint1"
HAND_PREFIX = "hand/"
TOOL = "tool"
CUBE_SIZE = 0.04
CUBE_START = (0.5, -0.06, CUBE_SIZE / 2)
TARGET = (0.45, 0.08, CUBE_SIZE / 2)
"""Where the cube's centre is when it stands on the mark."""
TIME_STEP = 0.002

_BOX, _PLANE = mujoco.mjtGeom.mjGEOM_BOX, mujoco.mjtGeom.mjGEOM_PLANE
_ROBOT, _THINGS = 1, 2
"""Contact bits. The robot touches things but not itself, as its coarse shapes overlap."""


def build_scene(end_effector: EndEffector) -> mujoco.MjModel:
    spec = _robot(PANDA)
    for name in ARM_JOINTS:
        _add_servo(spec, name, stiffness=4000, damping=250, armature=0.1)
    if end_effector == "gripper":
        _add_servo(spec, GRIPPER_JOINT, stiffness=1000, damping=50, armature=0.1)
        spec.joint("panda_finger_joint2").armature = 0.1
        spec.equalities[0].solref = (2 * TIME_STEP, 1)
        spec.body("panda_hand_tcp").add_site(name=TOOL, group=4)
    else:
        spec.delete(spec.body("panda_hand"))
        _mount_allegro(spec)
    _add_table(spec)
    spec.option.timestep = TIME_STEP
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    # Without these a gripped cube creeps out from between the fingers.
    spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
    return spec.compile()


def _robot(name: str) -> mujoco.MjSpec:
    spec = read_model(name)
    spec.compiler.discardvisual = False
    spec.compiler.boundinertia = 1e-6
    for mesh in spec.meshes:
        mesh.file = str(locate(mesh.file))
    for geom in spec.geoms:
        geom.contype, geom.conaffinity = _ROBOT, _THINGS
        geom.rgba = (0.2, 0.2, 0.22, 1) if geom.type == _BOX else (0.92, 0.92, 0.94, 1)
    for body in spec.bodies[1:]:
        body.gravcomp = 1
    return spec


def _mount_allegro(spec: mujoco.MjSpec) -> None:
    hand = _robot(ALLEGRO)
    for joint in hand.joints:
        joint.damping[0], joint.frictionloss = 0, 0
        _add_servo(hand, joint.name, stiffness=3, damping=0.1, armature=0.001)
    # Palm down, with the fingers pointing away from the base.
    mount = spec.body("panda_link8").add_frame(pos=(0, 0, 0.03))
    mount.alt.type = mujoco.mjtOrientation.mjORIENTATION_XYAXES
    mount.alt.xyaxes = (0, 0, 1, -1, -1, 0)
    spec.attach(hand, frame=mount, prefix=HAND_PREFIX)
    spec.body(f"{HAND_PREFIX}palm_link").add_site(name=TOOL, group=4)


def _add_servo(
    spec: mujoco.MjSpec, joint: str, *, stiffness: float, damping: float, armature: float
) -> None:
    spec.joint(joint).armature = armature
    servo = spec.add_actuator(name=joint, target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT)
    servo.set_to_position(kp=stiffness, kv=damping, inheritrange=True)


def _add_table(spec: mujoco.MjSpec) -> None:
    world, half = spec.worldbody, CUBE_SIZE / 2
    solid = {"contype": _THINGS, "conaffinity": _ROBOT | _THINGS}
    # Straight down, so that the gripper's shadow shows what it is above.
    world.add_light(pos=(0.5, 0, 3), dir=(0, 0, -1), diffuse=(0.5, 0.5, 0.5))
    world.add_geom(type=_PLANE, size=(0, 0, 0.1), rgba=(0.45, 0.5, 0.56, 1), **solid)
    world.add_site(
        type=_BOX, pos=(*TARGET[:2], 0), size=(0.035, 0.035, 0.0005), rgba=(0.2, 0.8, 0.3, 1)
    )
    cube = world.add_body(name="cube", pos=CUBE_START)
    cube.add_freejoint(name="cube")
    cube.add_geom(type=_BOX, size=(half,) * 3, mass=0.05, rgba=(0.9, 0.25, 0.2, 1), **solid)
    # The view is from behind the arm's shoulder, so that the operator's right is the picture's.
    spec.stat.center, spec.stat.extent = (0.47, -0.03, 0.17), 0.55
    spec.visual.global_.azimuth, spec.visual.global_.elevation = 42, -28
    spec.visual.headlight.ambient = (0.3, 0.3, 0.3)
    spec.visual.quality.shadowsize, spec.visual.quality.offsamples = 1024, 0
