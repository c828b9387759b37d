"""Plays a recording through the real nodes, prints the poses and writes the overlay video."""

import argparse
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from rclpy.node import Node
from sensor_msgs.msg import Image

from hand_pose_ros.cli.outputs import check_outputs
from hand_pose_ros.geometry import Hand
from hand_pose_ros.geometry.skeleton import INDEX_TIP, WRIST
from hand_pose_ros.messages import hand_from_message
from hand_pose_ros.msg import HandArray
from hand_pose_ros.nodes.dds import keep_on_this_machine, prefer_shipped_profile
from hand_pose_ros.nodes.processes import node_command, tracker_command
from hand_pose_ros.nodes.running import run
from hand_pose_ros.recordings import open_recording
from hand_pose_ros.recordings.images import decode_image
from hand_pose_ros.recordings.video import VideoWriter

_QUEUE_DEPTH = 100
_PRINT_EVERY = 10


class DemoNode(Node):
    def __init__(self, source: str, video: Path) -> None:
        with open_recording(source) as recording:
            check_outputs({"--video": video}, recording.sources)
            stereo, rate = recording.rig.is_stereo, recording.rate
        self._video_path = video
        self._cleanup = ExitStack()
        self._video = self._cleanup.enter_context(VideoWriter(video, rate))
        self._frames = self._frames_with_hands = self._overlays = 0

        super().__init__("demo")
        self._results = [
            self.create_subscription(HandArray, "hands", self._show, _QUEUE_DEPTH),
            self.create_subscription(Image, "hands/overlay", self._record, _QUEUE_DEPTH),
        ]
        self._tracker = self._start(tracker_command(stereo=stereo))
        self._play_command = node_command("play", {"bag": source, "lockstep": True})
        self._player: subprocess.Popen[bytes] | None = None
        self.create_timer(0.1, self._supervise)

    def destroy_node(self) -> None:
        self._cleanup.close()
        super().destroy_node()
        if self._overlays:
            print(
                f"{self._frames} results, {self._frames_with_hands} with a hand. "
                f"The overlay video is {self._video_path}"
            )

    def _start(self, command: list[str]) -> subprocess.Popen[bytes]:
        process = self._cleanup.enter_context(subprocess.Popen(command))
        self._cleanup.callback(process.send_signal, signal.SIGINT)
        return process

    def _supervise(self) -> None:
        if self._tracker.poll() is not None:
            sys.exit("the tracker ended early")
        if self._player is None:
            # Results that come before discovery has finished would be lost.
            if all(subscription.get_publisher_count() for subscription in self._results):
                self._player = self._start(self._play_command)
        elif self._player.poll() is not None:
            sys.exit(self._player.returncode)

    def _show(self, message: HandArray) -> None:
        if self._frames % _PRINT_EVERY == 0:
            hands = [_describe(hand_from_message(hand)) for hand in message.hands]
            for line in hands or ["no hand"]:
                print(f"frame {self._frames:4}  {line}", flush=True)
        self._frames += 1
        self._frames_with_hands += bool(message.hands)

    def _record(self, message: Image) -> None:
        self._video.write(decode_image(message))
        self._overlays += 1


def _describe(hand: Hand) -> str:
    wrist, tip = (" ".join(f"{x:+.3f}" for x in hand.joints[at]) for at in (WRIST, INDEX_TIP))
    return f"{hand.side:5} #{hand.id}  wrist {wrist} m  index tip {tip} m  {hand.depth_source}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", help="A recording folder, a bag, a video or a camera's number.")
    parser.add_argument("--video", type=Path, required=True, help="Where to write the overlay.")
    arguments = parser.parse_args()
    keep_on_this_machine()
    prefer_shipped_profile()
    run(lambda: DemoNode(arguments.input, arguments.video))


if __name__ == "__main__":
    main()
