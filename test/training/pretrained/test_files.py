import hashlib
import os
import zipfile

import pytest

from hand_pose_ros.errors import InputError
from training.pretrained import files as module
from training.pretrained.files import PRETRAINED, fetch_pretrained, pretrained_path
from training.pretrained.models import pretrained_model


@pytest.fixture
def local_wheel(pretrained, empty_cache, tmp_path, monkeypatch):
    """A wheel of the pinned name, with the real networks, as all that pip can find."""
    path = tmp_path / "mediapipe-0.10.21-cp312-cp312-manylinux_2_28_x86_64.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name in PRETRAINED:
            wheel.write(pretrained / f"{name}.tflite", f"mediapipe/modules/{name}.tflite")
        metadata = "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21\n"
        wheel.writestr("mediapipe-0.10.21.dist-info/METADATA", metadata)
        wheel.writestr("mediapipe-0.10.21.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    return path


def test_loading_never_fetches_and_says_how_to(empty_cache):
    with pytest.raises(InputError, match="training photos"):
        pretrained_model("hand_landmark_full")
    assert not empty_cache.exists()


def test_a_wheel_with_another_hash_is_refused(local_wheel, empty_cache):
    with pytest.raises(InputError, match="DO NOT MATCH THE HASHES"):
        fetch_pretrained()
    assert not empty_cache.exists()


def test_fetching_mends_a_damaged_file_and_then_needs_no_index(
    local_wheel, empty_cache, monkeypatch
):
    digest = hashlib.sha256(local_wheel.read_bytes()).hexdigest()
    monkeypatch.setattr(module, "_WHEEL_SHA256", digest)
    damaged = empty_cache / "pretrained" / "hand_landmark_lite.tflite"
    damaged.parent.mkdir(parents=True)
    damaged.write_bytes(b"cut short")
    with pytest.raises(InputError, match="damaged"):
        pretrained_path("hand_landmark_lite")

    fetch_pretrained()
    local_wheel.unlink()

    assert set(fetch_pretrained().iterdir()) == set(map(pretrained_path, PRETRAINED))
