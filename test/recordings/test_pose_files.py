import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import DepthSource, Side
from hand_pose_ros.recordings.pose_files import PoseWriter, read_poses, read_poses_by_frame
from hand_pose_ros.recordings.poses import HandRecord, PoseFrame

JOINTS = [[0.01 * joint, 0.02, 0.5] for joint in range(21)]
LINE = json.dumps({"frame": 0, "hands": [{"side": "left", "joints": JOINTS}]})


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("poses") / "poses.jsonl"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_poses_by_frame(path)

    return read


def test_what_is_written_is_read_back_to_a_micrometre(tmp_path):
    random = np.random.default_rng(0)
    hand = HandRecord(
        id=np.int64(7),
        side=Side.RIGHT,
        score=np.float32(0.75),
        depth_source=DepthSource.STEREO,
        joints=random.normal(size=(21, 3)),
        orientations=random.normal(size=(21, 4)),
        sigma=random.random(21),
        pixels=random.random((21, 2)).astype(np.float32) * 640,
        refined=np.True_,
    )
    stamp_ns = 1_799_171_505_123_456_789
    with PoseWriter(tmp_path / "out.jsonl") as writer:
        writer.write(PoseFrame(frame=0, stamp_ns=stamp_ns, frame_id="eye", hands=(hand,)))
        writer.write(PoseFrame(frame=1, hands=()))
    first, second = read_poses(tmp_path / "out.jsonl")
    (back,) = first.hands
    assert (first.stamp_ns, first.frame_id, second.frame, second.hands) == (stamp_ns, "eye", 1, ())
    assert (back.id, back.side, back.score, back.refined) == (7, Side.RIGHT, 0.75, True)
    for name in ("joints", "orientations", "sigma"):
        np.testing.assert_allclose(getattr(back, name), getattr(hand, name), atol=1e-6)
    np.testing.assert_allclose(back.pixels, hand.pixels, atol=1e-3)


def test_unknowns_are_written_as_null_and_each_line_is_on_disk_at_once(tmp_path):
    joints, sigma = np.ones((21, 3)), np.ones(21)
    joints[0, 1], sigma[3] = np.nan, np.inf
    with PoseWriter(tmp_path / "out.jsonl") as writer:
        writer.write(PoseFrame(frame=0, hands=(HandRecord(joints=joints, sigma=sigma),)))
        line = json.loads((tmp_path / "out.jsonl").read_text())
    assert line == {
        "version": 1,
        "frame": 0,
        "hands": [{"joints": [None] + [[1, 1, 1]] * 20, "sigma": [1] * 3 + [None] + [1] * 17}],
    }


@pytest.mark.parametrize("unknown", [None, [None] * 3, [float("nan")] * 3, [0.1, None, 0.5]])
def test_an_unknown_joint_is_read_as_nan(read, unknown):
    line = {"frame": 3, "note": "ignored", "hands": [{"joints": [unknown, *JOINTS[1:]], "x": 1}]}
    (hand,) = read(json.dumps(line))[3].hands
    assert np.isnan(hand.joints[0]).all()
    assert hand.joints[1:].tolist() == JOINTS[1:]
    assert hand.side is None


@pytest.mark.parametrize(
    "text",
    [f"\ufeff{LINE}\r\n", f"\n{LINE}\n\n  \n", LINE.replace("left", "Left"), LINE + "\r"],
    ids=["windows", "blank lines", "capital", "carriage return"],
)
def test_a_file_as_other_programs_save_it_gives_the_same_hand(read, text):
    (hand,) = read(text)[0].hands
    assert (hand.side, hand.joints.tolist()) == (Side.LEFT, JOINTS)


def test_a_last_line_cut_short_is_left_out_with_a_warning(read, caplog):
    assert list(read(f"{LINE}\n{LINE[:100]}")) == [0]
    assert "line 2: cut short" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (f"{LINE}\n{LINE}\n", "more than one line for frame 0"),
        (f"{LINE}\n{LINE[:100]}\n{LINE}", "line 2: expected one JSON object on each line"),
        (json.dumps(json.loads(LINE), indent=2), "line 1: expected one JSON object on each line"),
        ('{"frame": 0}', "'hands' is missing"),
        ('{"version": 2, "frame": 0, "hands": []}', "version: Input should be 1, got 2"),
        (LINE.replace("left", "both"), "hands.0.side: .*got 'both'"),
        (json.dumps({"frame": 0, "hands": [{"joints": JOINTS[:20]}]}), "at least 21 items"),
        (LINE.encode("utf-16"), "not UTF-8"),
        (" " * 2_000_000, "longer than"),
    ],
    ids=range(10),
)
def test_a_bad_file_gets_a_message_that_names_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
VALUES = SCALARS | st.lists(SCALARS, max_size=4)
FIELDS = VALUES | VALUES.map(lambda value: [value] * 21)
HANDS = st.lists(st.dictionaries(st.sampled_from(list(HandRecord.__annotations__)), FIELDS))


@given(
    st.binary(max_size=40)
    | st.fixed_dictionaries({"frame": st.just(0) | SCALARS, "hands": HANDS}).map(json.dumps)
)
def test_any_content_gives_well_formed_hands_or_an_input_error(read, content):
    try:
        frames = read(content)
    except InputError:
        return
    for poses in frames.values():
        for hand in poses.hands:
            assert hand.joints is None or hand.joints.shape == (21, 3)
            assert hand.sigma is None or hand.sigma.shape == (21,)
