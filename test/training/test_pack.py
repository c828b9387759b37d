import os
import subprocess
import sys
import zipfile
from dataclasses import fields

import numpy as np
import pytest

from hand_pose_ros.geometry import Side
from training import pack
from training.__main__ import main
from training.photos import Photo, store
from training.photos.sources import SOURCES
from training.pictures.photos import pictures_path
from training.pictures.picture import Picture, write_pictures
from training.pretrained.files import fetch_pretrained
from training.synthetic import template

USES_THE_PACK = """
import carried, training.synthetic.template as mesh
from training.pretrained.files import pretrained_path
from training.photos import load_photos
from training.pictures.photos import real_pictures
assert load_photos() and real_pictures("training") and mesh.CACHE_FILE.exists()
trunk = pretrained_path("hand_landmark_full")
print(mesh.__file__, mesh.CACHE_FILE, carried.__file__, trunk, sep="|")
"""


@pytest.fixture
def _prepared(tmp_path, monkeypatch):
    """A cache with a few photos a source, and one small wheel as all that pip can find."""
    pretrained, cache = fetch_pretrained(), tmp_path / "cache" / "hand_pose_ros"
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache.parent))
    mesh = cache / "synthetic" / template.CACHE_FILE.name
    mesh.parent.mkdir(parents=True)
    np.savez(mesh, **{field.name: [0] for field in fields(template.Template)})
    monkeypatch.setattr(template, "CACHE_FILE", mesh)
    monkeypatch.setattr(template, "load_template", template.load_template.__wrapped__)
    (cache / "pretrained").symlink_to(pretrained)
    labels = {"pixels": np.ones((21, 2)), "depths": np.ones(21), "joints": np.ones((21, 3))}
    for source in SOURCES:
        photo = Photo(source=source.name, name="a", jpeg=b"x", side=Side.LEFT, length=1, **labels)
        store.write_labels(store.labels_path(source), [photo])
        noise = np.random.default_rng(0).integers(0, 255, (320, 320, 3), np.uint8)
        write_pictures(pictures_path(source), [Picture.of(noise, noise[..., 0] // 128, [])] * 40)
    with zipfile.ZipFile(tmp_path / "carried-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("carried.py", "")
        wheel.writestr(
            "carried-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: carried\nVersion: 1"
        )
        wheel.writestr("carried-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr("carried-1.dist-info/RECORD", "")
    monkeypatch.setattr(pack, "_WHEELS", ())
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))


@pytest.mark.usefixtures("_prepared")
def test_a_moved_pack_runs_on_its_own_sources_data_and_wheels(tmp_path):
    main(["pack", "--out", str(tmp_path / "pack"), "--wheel", "carried"])
    moved = (tmp_path / "pack").rename(tmp_path / "another place")
    output = subprocess.check_output(
        ["sh", moved / "run.sh", "-c", USES_THE_PACK],
        cwd=tmp_path,
        env=os.environ | {"PYTHON": sys.executable},
        text=True,
    )
    assert [path.startswith(str(moved)) for path in output.split("|")] == [True] * 4


@pytest.mark.usefixtures("_prepared")
def test_photos_are_left_out_until_the_pack_fits(tmp_path, capsys):
    main(["pack", "--out", str(tmp_path / "pack"), "--wheel", "carried", "--mib", "32"])
    assert "100% of the photos" not in capsys.readouterr().out
    assert 28 < sum(path.stat().st_size for path in tmp_path.glob("pack/**/*.*")) / 2**20 <= 32


@pytest.mark.usefixtures("_prepared")
def test_a_pack_that_is_too_big_leaves_nothing(tmp_path):
    with pytest.raises(SystemExit, match="may take 1 MiB"):
        main(["pack", "--out", str(tmp_path / "packs/pack"), "--wheel", "carried", "--mib", "1"])
    assert not list((tmp_path / "packs").iterdir())


def test_an_existing_folder_is_left_alone(tmp_path):
    with pytest.raises(SystemExit, match="exists already"):
        main(["pack", "--out", str(tmp_path)])


def test_the_fast_tasks_import_nothing_that_a_pack_lacks():
    script = """
import importlib, pkgutil, sys
sys.modules.update(dict.fromkeys(["av", "openvino", "rosbags"]))
import training.__main__, training.trainer, training.tasks as tasks
for module in pkgutil.iter_modules(tasks.__path__):
    if module.name.endswith("_fast"):
        print(importlib.import_module(f"training.tasks.{module.name}").TASK.identity.network)
"""
    assert "four_ch_net" in subprocess.check_output([sys.executable, "-c", script], text=True)
