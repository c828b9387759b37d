"""The peer: MediaPipe's HandLandmarker on each eye, then triangulation; with one eye, PnP.

    python -m benchmarks.peer RECORDING --out poses.jsonl [--mono] [--photos]

The `mediapipe` package sends usage metrics to Google and has no switch to stop it, so it is only
ever loaded in a process without a network.
"""

import argparse
import io
import json
import time
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.offline import is_offline, run_offline
from hand_pose_ros.geometry import Camera, Rig, Side
from hand_pose_ros.geometry.arrays import Array, Image
from hand_pose_ros.recordings import Frame, ReadOptions, open_recording
from hand_pose_ros.recordings.pose_files import PoseWriter
from hand_pose_ros.recordings.poses import HandRecord, PoseFrame
from training.pretrained.files import fetch_pretrained, pretrained_path

_TASK_FILES = {
    "hand_detector.tflite": "palm_detection_full",
    "hand_landmarks_detector.tflite": "hand_landmark_full",
}


class Peer:
    """The full model, in video mode unless the frames are unrelated. Reports its first hand."""

    def __init__(self, eyes: int, *, unrelated: bool, hands: int) -> None:
        if not is_offline():
            raise RuntimeError("the peer runs only without a network; use `run_peer`")
        import mediapipe

        self._mediapipe = mediapipe
        self._unrelated = unrelated
        vision = mediapipe.tasks.vision
        options = vision.HandLandmarkerOptions(
            base_options=mediapipe.tasks.BaseOptions(model_asset_buffer=_task_file()),
            running_mode=vision.RunningMode.IMAGE if unrelated else vision.RunningMode.VIDEO,
            num_hands=hands,
        )
        self._landmarkers = [
            vision.HandLandmarker.create_from_options(options) for _ in range(eyes)
        ]

    def update(self, frame: Frame) -> tuple[HandRecord, ...]:
        results = [self._detect(eye, image, frame) for eye, image in enumerate(frame.images)]
        if not all(result.hand_landmarks for result in results):
            return ()
        eyes = frame.rig.eyes
        pixels = [_pixels(result, eye.camera) for result, eye in zip(results, eyes, strict=True)]
        rays = [eye.rays(seen) for eye, seen in zip(eyes, pixels, strict=True)]
        joints = _triangulated(frame.rig, rays) if len(rays) == 2 else _placed(results[0], rays[0])
        side = Side(results[0].handedness[0][0].category_name.lower())
        return (HandRecord(side=side, joints=joints, pixels=pixels[0]),)

    def close(self) -> None:
        for landmarker in self._landmarkers:
            landmarker.close()

    def _detect(self, eye: int, image: Image, frame: Frame) -> Any:
        rgb = cv2.cvtColor(image, cv2.COLOR_GRAY2RGB if image.ndim == 2 else cv2.COLOR_BGR2RGB)
        wrapped = self._mediapipe.Image(self._mediapipe.ImageFormat.SRGB, rgb)
        if self._unrelated:
            return self._landmarkers[eye].detect(wrapped)
        return self._landmarkers[eye].detect_for_video(wrapped, frame.stamp_ns // 1_000_000)


def _task_file() -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_STORED) as task:
        for member, network in _TASK_FILES.items():
            task.write(pretrained_path(network), member)
    return archive.getvalue()


def _pixels(result: Any, camera: Camera) -> Array:
    shares = np.array([(point.x, point.y) for point in result.hand_landmarks[0]])
    return shares * (camera.width, camera.height) - 0.5


def _triangulated(rig: Rig, rays: Sequence[Array]) -> Array:
    """By OpenCV's linear method, as a user of MediaPipe would."""
    views = [eye.rig_from_eye.T @ np.column_stack([np.eye(3), -eye.origin]) for eye in rig.eyes]
    own = [ray @ eye.rig_from_eye for ray, eye in zip(rays, rig.eyes, strict=True)]
    left, right = (np.ascontiguousarray((ray[:, :2] / ray[:, 2:]).T) for ray in own)
    points = cv2.triangulatePoints(views[0], views[1], left, right)
    return (points[:3] / points[3]).T


def _placed(result: Any, rays: Array) -> Array:
    """MediaPipe's own metric hand, moved to where it best meets the rays."""
    model = np.array([(point.x, point.y, point.z) for point in result.hand_world_landmarks[0]])
    plane = rays[:, :2] / rays[:, 2:]
    _, turn, shift = cv2.solvePnP(model, plane, np.eye(3), None, flags=cv2.SOLVEPNP_SQPNP)
    return model @ cv2.Rodrigues(turn)[0].T + shift.ravel()


def run_peer(
    recording: Path, out: Path, options: ReadOptions, *, hands: int = 1
) -> Sequence[float]:
    """Write the peer's pose file. The seconds that each decoded frame took."""
    fetch_pretrained()
    times = out.with_suffix(".seconds.json")
    flags = [f"--{name}" for name in ("mono", "photos") if getattr(options, name)]
    flags.append(f"--hands={hands}")
    run_offline("benchmarks.peer", str(recording), f"--out={out}", f"--times={times}", *flags)
    seconds = json.loads(times.read_text())
    times.unlink()
    return seconds


def _track(path: Path, out: Path, options: ReadOptions, hands: int) -> list[float]:
    seconds = []
    with open_recording(path, options) as recording, PoseWriter(out) as writer:
        peer = Peer(len(recording.rig.eyes), unrelated=recording.unrelated, hands=hands)
        for frame in list(recording):  # decoded beforehand, as ours are
            start = time.perf_counter()
            found = peer.update(frame)
            seconds.append(time.perf_counter() - start)
            writer.write(PoseFrame(frame=frame.index, stamp_ns=frame.stamp_ns, hands=found))
        peer.close()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description="Write the peer's poses as a pose file.")
    parser.add_argument("recording", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--mono", action="store_true")
    parser.add_argument("--photos", action="store_true")
    parser.add_argument("--hands", type=int, default=1, help="to look for")
    parser.add_argument("--times", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    options = ReadOptions(mono=arguments.mono, photos=arguments.photos)
    if arguments.times:
        seconds = _track(arguments.recording, arguments.out, options, arguments.hands)
        arguments.times.write_text(json.dumps(seconds))
    else:
        run_peer(arguments.recording, arguments.out, options, hands=arguments.hands)


if __name__ == "__main__":
    main()
