"""Real nodes in their own processes, and a probe that talks to them over DDS.

Importing this skips the importing test module where the workspace has not been sourced.
"""

import os
import signal
import subprocess
import tempfile
import time
from itertools import count
from pathlib import Path

import pytest
import yaml

pytest.importorskip("hand_pose_ros.msg", reason="needs `source install/setup.bash`, or `make test`")

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.parameter_client import AsyncParameterClient

from hand_pose_ros.nodes.dds import keep_on_this_machine, prefer_shipped_profile
from hand_pose_ros.nodes.processes import node_command

PATIENCE = 60.0
"""Seconds to wait for what should take a moment; a loaded machine needs them."""

keep_on_this_machine()
prefer_shipped_profile()
_names = count()


def executable(name):
    return Path(node_command(name)[0])


class NodeProcess:
    """An installed executable, running until the `with` block ends."""

    def __init__(self, name, *, parameters=None, remap=None, namespace="/", prefix=(), **popen):
        self._folder = tempfile.TemporaryDirectory()
        folder = Path(self._folder.name)
        arguments = ["--ros-args", "-r", f"__ns:={namespace}"]
        if parameters:
            file = folder / "parameters.yaml"
            file.write_text(yaml.safe_dump({"/**": {"ros__parameters": parameters}}))
            arguments += ["--params-file", file]
        for old, new in (remap or {}).items():
            arguments += ["-r", f"{old}:={new}"]
        self._log = folder / "log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*prefix, executable(name), *arguments],
                stdout=log,
                stderr=log,
                env=os.environ | {"ROS_LOG_DIR": str(folder)},
                start_new_session=True,
                **{"stdin": subprocess.DEVNULL} | popen,
            )

    @property
    def log(self):
        return self._log.read_text()

    def interrupt(self):
        """Press Ctrl-C, and return the exit status."""
        os.killpg(self.process.pid, signal.SIGINT)
        return self.process.wait(PATIENCE)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            # Fast DDS leaves its shared memory behind when it is killed.
            if self.process.poll() is None:
                self.interrupt()
        finally:
            self.process.kill()
            print(self.log)  # pytest shows it if the test failed
            self._folder.cleanup()


class Probe:
    """A node in the test's own process. It receives only inside `wait_for` and `spin`."""

    def __init__(self, namespace="/", *, parameters=None):
        self._context = rclpy.Context()
        self._context.init()
        self.node = rclpy.create_node(
            f"probe_{next(_names)}",
            namespace=namespace,
            context=self._context,
            parameter_overrides=[Parameter(k, value=v) for k, v in (parameters or {}).items()],
        )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)

    def collect(self, kind, topic, qos=100):
        """A list that grows with the topic's messages."""
        received = []
        self.node.create_subscription(kind, topic, lambda message: received.append(message), qos)
        return received

    def wait_for(self, condition, *, timeout=PATIENCE, each=None):
        """Spin until the condition gives something true, and return it; call `each` at 20 Hz."""
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            assert time.monotonic() < deadline, f"nothing came of waiting {timeout} s"
            if each:
                each()
                self.spin(0.05)
            else:
                self._executor.spin_once(timeout_sec=0.02)
        return result

    def spin(self, seconds):
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=left)

    def set_parameters(self, node_name, **values):
        """Set all or none; the result has `successful` and `reason`."""
        client = AsyncParameterClient(self.node, node_name)
        self.wait_for(client.services_are_ready)
        reply = client.set_parameters_atomically([Parameter(k, value=v) for k, v in values.items()])
        self.wait_for(reply.done)
        return reply.result().result

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()
