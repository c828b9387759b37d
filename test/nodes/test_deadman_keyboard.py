"""Real key events, on a virtual screen of the test's own."""

import os
import shutil
import subprocess

import pytest
from ros_support import PATIENCE, NodeProcess, Probe
from std_msgs.msg import Bool

REPEATING = 60
"""Heartbeats after which X has begun to repeat a held key."""


@pytest.fixture
def screen(monkeypatch):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    read, write = os.pipe()
    command = ["Xvfb", "-displayfd", str(write), "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, pass_fds=[write]) as server, os.fdopen(read) as number:
        os.close(write)
        monkeypatch.setenv("DISPLAY", f":{number.readline().strip()}")
        yield
        server.terminate()


def xdotool(*arguments):
    return subprocess.check_output(["xdotool", *arguments], text=True, timeout=PATIENCE).strip()


def test_the_heartbeat_is_true_only_while_the_key_is_held_in_the_focused_window(screen):
    with NodeProcess("keyboard_deadman") as node, Probe() as probe:
        beats = probe.collect(Bool, "teleop/deadman")

        def becomes_and_stays(down, count=5):
            probe.wait_for(lambda: beats and beats[-1].data == down)
            beats.clear()
            probe.wait_for(lambda: len(beats) >= count)
            assert {beat.data for beat in beats} == {down}

        becomes_and_stays(False)
        window = xdotool("search", "--sync", "--name", "Deadman")
        root = xdotool("search", "--maxdepth", "0", "--name", "")
        xdotool("mousemove", "600", "450", "windowfocus", "--sync", window, "key", "a")
        becomes_and_stays(False)
        xdotool("keydown", "space")
        becomes_and_stays(True, REPEATING)
        xdotool("keyup", "space")
        becomes_and_stays(False)

        xdotool("keydown", "space")
        becomes_and_stays(True)
        xdotool("windowfocus", root)
        becomes_and_stays(False)
        xdotool("windowfocus", "--sync", window)
        becomes_and_stays(False, REPEATING)
        xdotool("keyup", "space", "sleep", "0.05", "keydown", "space")
        becomes_and_stays(True)

        assert node.interrupt() == 0


def test_without_a_screen_it_says_what_to_use_instead(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    with NodeProcess("keyboard_deadman") as node:
        assert node.process.wait(PATIENCE) == 2
        assert "joy_deadman" in node.log
