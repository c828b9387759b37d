"""`keyboard_deadman`: the space bar as the deadman, in a window, as a terminal hides releases."""

import sys
import tkinter as tk

from rclpy.node import Node
from std_msgs.msg import Bool

from hand_pose_ros.errors import InputError
from hand_pose_ros.nodes.running import run, steady_timer

PERIOD = 0.02
LOOKS = {
    False: {"text": "Hold SPACE in this window\nto move the robot", "background": "#444444"},
    True: {"text": "HELD\nLet go to stop", "background": "#1a7f37"},
}


class KeyboardDeadman(Node):
    """The window and the heartbeat share one thread, so a window that hangs ends the heartbeat."""

    def __init__(self) -> None:
        super().__init__("keyboard_deadman")
        try:
            self._window = window = tk.Tk()
        except tk.TclError as error:
            raise InputError(f"the deadman needs a window, or use joy_deadman: {error}") from None
        window.title(f"Deadman {self.get_namespace()}")
        self._label = tk.Label(window, foreground="white", font=("", 18), width=28, height=5)
        self._label.pack(fill="both", expand=True)
        self._held = self._closed = False
        self._release: tuple[int, bool] | None = None
        """The last release's time, and whether it ended a hold."""
        window.bind("<KeyPress-space>", self._on_press)
        window.bind("<KeyRelease-space>", self._on_release)
        window.bind("<FocusOut>", self._let_go)
        window.bind("<Unmap>", self._let_go)
        window.protocol("WM_DELETE_WINDOW", self._close)
        self._heartbeat = self.create_publisher(Bool, "teleop/deadman", 1)
        steady_timer(self, PERIOD, self._beat)

    def _on_press(self, event: tk.Event) -> None:
        # X repeats a held key as a release and a press at one time. That pair changes nothing, so
        # a key that is still down when the focus comes back does not start a new hold.
        if self._release and event.time == self._release[0]:
            self._held = self._release[1]
        else:
            self._held = True

    def _on_release(self, event: tk.Event) -> None:
        self._release, self._held = (event.time, self._held), False

    def _let_go(self, _event: tk.Event) -> None:
        self._release, self._held = None, False

    def _close(self) -> None:
        self._closed = True

    def _beat(self) -> None:
        self._window.update()
        self._heartbeat.publish(Bool(data=self._held and not self._closed))
        if self._closed:
            sys.exit()
        self._label.configure(LOOKS[self._held])


def main() -> None:
    run(KeyboardDeadman)
