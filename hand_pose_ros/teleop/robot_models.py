"""Finding and reading robot descriptions."""

import logging
from importlib import metadata
from pathlib import Path

import mujoco

from hand_pose_ros.errors import InputError

EXAMPLES = "package://example-robot-data/"
"""The prefix by which the `example-robot-data` package names its own files."""

# MuJoCo would write its warnings to MUJOCO_LOG.TXT in the working directory.
mujoco.set_mju_user_warning(logging.getLogger("mujoco").warning)


def locate(name: str) -> Path:
    if not name.startswith(EXAMPLES):
        return Path(name).expanduser()
    try:
        package = metadata.distribution("example-robot-data")
    except metadata.PackageNotFoundError:
        raise InputError(f"{name} needs this package's `sim` extra; install it") from None
    return Path(str(package.locate_file("cmeel.prefix/share"))) / name.removeprefix("package://")


def read_model(name: str) -> mujoco.MjSpec:
    """A URDF or MJCF file, with each of its links kept as a body."""
    path = locate(name)
    if not path.is_file():
        raise InputError(
            f"expected the path of a URDF or MJCF file, got '{name}', which is not one"
        )
    try:
        spec = mujoco.MjSpec.from_file(str(path))
    except ValueError as error:
        raise InputError(f"expected URDF or MJCF (not xacro) in {path}: {error}") from None
    spec.compiler.fusestatic = False
    spec.compiler.balanceinertia = True
    return spec
