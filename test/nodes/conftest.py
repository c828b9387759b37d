from itertools import islice
from pathlib import Path

import pytest

from hand_pose_ros.recordings import open_recording

DEMO = Path(__file__).resolve().parents[2] / "demo"


@pytest.fixture(scope="session")
def demo_frames():
    """The first frames of the demo recording, each of which shows a hand."""
    with open_recording(DEMO) as recording:
        return list(islice(recording, 8))


@pytest.fixture(scope="session")
def expected_hands(demo_frames):
    """What the library finds in them, frame by frame."""
    from hand_pose_ros.tracking import HandTracker

    tracker = HandTracker(demo_frames[0].rig)
    return [tracker.update(frame.images, frame.stamp) for frame in demo_frames]
