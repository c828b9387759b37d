import pytest

from hand_pose_ros.networks.pretrained import fetch_pretrained


@pytest.fixture(scope="session")
def pretrained():
    return fetch_pretrained()


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "hand_pose_ros"
