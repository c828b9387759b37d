import subprocess
from dataclasses import replace

import cv2
import numpy as np
import pytest

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import Side
from hand_pose_ros.geometry.arrays import norm
from training.photos import Photo, background_paths, load_photos, store
from training.photos.commands import copy_backgrounds
from training.photos.repositories import list_photos, open_repository, read_photos
from training.photos.sources import SOURCES
from training.photos.teacher import Teacher
from training.pretrained.files import fetch_pretrained


def jpeg(shade):
    return cv2.imencode(".jpg", np.full((64, 64, 3), shade, np.uint8))[1].tobytes()


@pytest.fixture
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def source(tmp_path):
    """A local repository whose pinned commit is not its newest."""
    clone = tmp_path / "clones" / "photos"

    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return subprocess.check_output(["git", "-C", clone, *identity, *arguments], text=True)

    def commit(files):
        for name, data in files.items():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            (clone / name).write_bytes(data)
        git("init", "--quiet")
        git("add", ".")
        git("commit", "--quiet", "--no-gpg-sign", "--message=photos")
        return git("rev-parse", "HEAD").strip()

    pinned = commit(
        {
            "data/a é.JPG": jpeg(10),
            "data/train/a é.JPG": jpeg(10),
            "data/b.rf.1.jpg": jpeg(20),
            "data/b.rf.2.jpg": jpeg(21),
            "data/notes.txt": b"not a photo",
            "logo.jpg": jpeg(30),
        }
    )
    commit({"data/later.jpg": jpeg(40)})
    return replace(SOURCES[-1], name="test", url=clone.as_uri(), commit=pinned, folder="data")


@pytest.mark.parametrize("local", [False, True])
def test_each_photo_of_the_pinned_commit_is_read_once(source, tmp_path, local):
    with open_repository(source, clones=tmp_path / "clones" if local else None) as repository:
        photos = dict(read_photos(repository, list_photos(source, repository)))
    assert photos == {"a é": jpeg(10), "b": jpeg(20)}


@pytest.mark.usefixtures("_empty_cache")
def test_a_missing_source_is_named(source, tmp_path):
    with pytest.raises(InputError, match=r"no clone under .* holds the commit 1111"):
        copy_backgrounds(replace(source, commit="1" * 40), clones=tmp_path / "clones")
    with pytest.raises(InputError, match=r"git fetch .*gone"):
        copy_backgrounds(replace(source, url=(tmp_path / "gone").as_uri()))


@pytest.mark.usefixtures("_empty_cache")
def test_backgrounds_are_downloaded_once(source, tmp_path):
    assert background_paths() == []
    copy_backgrounds(source)
    assert copy_backgrounds(replace(source, url=(tmp_path / "gone").as_uri())) == "2 backgrounds"
    assert [path.read_bytes() for path in background_paths()] == [jpeg(10), jpeg(20)]


@pytest.mark.usefixtures("_empty_cache")
def test_stored_photos_come_back_with_the_held_out_source_apart():
    rng, written = np.random.default_rng(0), {}
    for source in SOURCES[:-1]:
        written[source.name] = photo = Photo(
            source=source.name,
            name="one",
            jpeg=jpeg(rng.integers(255)),
            pixels=rng.uniform(0, 63, (21, 2)),
            depths=rng.uniform(-9, 9, 21),
            joints=rng.uniform(-0.1, 0.1, (21, 3)),
            side=Side.LEFT,
            length=35.0,
        )
        store.write_labels(store.labels_path(source), [replace(photo, jpeg=b"x"), photo])
    training, held_out = load_photos(), load_photos("held_out")
    assert {photo.source for photo in held_out} == {"hand-gestures"}
    assert {photo.source for photo in training} == written.keys() - {"hand-gestures"}
    for photo in training[1::2]:
        sample = photo.sample(distance=0.4)
        (hand,) = sample.hands
        assert (photo.jpeg, hand.side) == (written[photo.source].jpeg, Side.LEFT)
        projected = sample.rig.eyes[0].project(hand.joints)
        np.testing.assert_allclose(projected, written[photo.source].pixels, atol=1e-4)


@pytest.fixture(scope="module")
def teacher():
    fetch_pretrained()
    return Teacher(threads=1)


def test_the_teacher_labels_nothing_in_a_photo_without_hands(teacher):
    clutter = np.random.default_rng(0).integers(0, 256, (9, 12, 3), np.uint8)
    assert teacher(cv2.resize(clutter, (320, 240)), source="test", name="clutter") == []


def test_the_teachers_labels_follow_a_mirrored_photo(teacher, shared):
    image = cv2.imread(str(next((shared / "recordings/stb-pair/left").iterdir())))
    (plain,) = teacher(image, source="test", name="plain")
    (mirrored,) = teacher(cv2.flip(image, 1), source="test", name="mirrored")
    assert (plain.side, mirrored.side) == (Side.LEFT, Side.RIGHT)
    size = len(plain.image())
    assert size >= 1.7 * plain.length
    assert plain.length == pytest.approx(norm(plain.pixels[12] - plain.pixels[0]), rel=0.2)
    assert norm(plain.pixels - (mirrored.pixels * (-1, 1) + (size - 1, 0))).mean() < 0.03 * size
    assert norm(plain.joints - mirrored.joints * (-1, 1, 1)).mean() < 0.01
