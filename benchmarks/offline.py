"""Runs a module in a process that has no network."""

import socket
import subprocess
import sys

from hand_pose_ros.errors import InputError

_WITHOUT_NETWORK = ("unshare", "--user", "--net")


def is_offline() -> bool:
    return all(name == "lo" for _, name in socket.if_nameindex())


def run_offline(module: str, *arguments: str) -> None:
    command = [*_WITHOUT_NETWORK, sys.executable, "-m", module, *arguments]
    try:
        subprocess.run(command, check=True, capture_output=True, text=True)
    except (OSError, subprocess.CalledProcessError) as error:
        cause = getattr(error, "stderr", None) or error
        raise InputError(f"`{' '.join(command)}` failed:\n{cause}") from None
