from pathlib import Path

import pytest
from hypothesis import settings

from training.pretrained.files import fetch_pretrained

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of test recordings and data sets that lies beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip(f"the test recordings are not at {folder}")
    return folder


@pytest.fixture(scope="session")
def pretrained():
    return fetch_pretrained()


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "hand_pose_ros"
