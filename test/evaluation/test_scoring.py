import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pose_examples import JOINTS, RIG, scored

from hand_pose_ros.evaluation.report import render_report
from hand_pose_ros.recordings.poses import HandRecord


def spoiled(array):
    """As it is, or unknown, or with rows unknown, or zeros as trackers write for a lost hand."""
    holed = array.copy()
    holed[[0, 5, 9]] = np.nan
    return st.sampled_from([array, None, holed, array * np.nan, array * 0, -array])


HANDS = st.lists(
    st.builds(
        HandRecord,
        id=st.none() | st.integers(0, 1),
        joints=spoiled(JOINTS),
        pixels=spoiled(RIG.eyes[0].project(JOINTS)),
        orientations=spoiled(np.full((21, 4), 0.5)),
        sigma=spoiled(np.full(21, 0.01)),
    ),
    max_size=2,
)


@pytest.mark.filterwarnings("error")
@settings(max_examples=40)
@given(st.lists(st.tuples(HANDS, st.none() | HANDS), min_size=1, max_size=4))
def test_whatever_a_pose_file_leaves_out_there_are_finite_metrics_and_a_report(frames):
    run = scored(*zip(*frames, strict=True), pictures=1)
    assert json.loads(json.dumps(run.summary(), allow_nan=False))["frames"] == len(frames)
    assert "Frames with a hand" in render_report([run], title="take", facts={})
