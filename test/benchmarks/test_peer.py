import importlib.util
import subprocess

import pytest

from benchmarks.__main__ import measure
from benchmarks.offline import is_offline
from benchmarks.peer import Peer
from hand_pose_ros.recordings import ReadOptions
from hand_pose_ros.tracking import TrackerSettings


def test_the_peer_refuses_to_load_where_it_could_send_its_usage_metrics():
    if is_offline():
        pytest.skip("this machine has no network")
    with pytest.raises(RuntimeError, match="only without a network"):
        Peer(1, unrelated=False, hands=1)


def test_the_peer_scores_its_known_error_on_the_stb_pair(shared):
    if not importlib.util.find_spec("mediapipe"):
        pytest.skip("the peer is not installed; `make benchmark` installs it")
    if subprocess.run(["unshare", "--user", "--net", "true"], check=False).returncode:
        pytest.skip("this machine cannot start a process without a network")
    results = measure(
        shared / "recordings" / "stb-pair", ReadOptions(), TrackerSettings(), peer=True
    )
    assert results["peer"]["fingertip_error_mm"] == pytest.approx(7.4, abs=0.1)
    assert results["ours"]["found_share"] == 1
