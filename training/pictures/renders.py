"""Whole frames, rendered small and with one eye because that is several times quicker."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from hand_pose_ros.geometry import Rig
from hand_pose_ros.networks.files import cache_folder
from training.parallel import on_all_cores, shards_of
from training.pictures.picture import LONG_SIDE, Picture, read_pictures, write_pictures
from training.synthetic.renderer import render
from training.synthetic.staging import random_scene
from training.synthetic.streams import sample_rng
from training.synthetic.subjects import Split

_SHARD = 250
_FIRST_SEED = 1_000_000
"""Beyond the seeds of the cached close-ups."""
_HAND_PIXELS = (70, 420)
_EMPTY_SHARE = 0.12


def rendered_pictures(split: Split, count: int) -> list[Picture]:
    """Those that are not in the cache are rendered first."""
    shards = shards_of(count, _SHARD)
    missing = [shard for shard in shards if not _path(split, shard).exists()]
    on_all_cores(partial(_render_shard, split), missing, f"rendering {split} frames")
    return [picture for shard in shards for picture in read_pictures(_path(split, shard))]


def _path(split: Split, shard: range) -> Path:
    return cache_folder() / "frames" / f"{split}-{shard.start}-{shard.stop}.npz"


def _render_shard(split: Split, shard: range) -> None:
    write_pictures(_path(split, shard), [_render(split, index) for index in shard])


def _render(split: Split, index: int) -> Picture:
    rng = sample_rng(_FIRST_SEED, index, split)
    scene = random_scene(rng, split, None, hand_pixels=_HAND_PIXELS)
    camera, sensor = scene.rig.eyes[0].camera, scene.sensors[0]
    scale = LONG_SIDE / camera.width
    small = replace(
        camera,
        width=LONG_SIDE,
        height=round(camera.height * scale),
        **{name: getattr(camera, name) * scale for name in ("fx", "fy", "cx", "cy")},
    )
    # Shrinking a real image shrinks its flaws too.
    sensor = replace(
        sensor, blur=sensor.blur * scale, noise=sensor.noise * scale, jpeg_quality=None
    )
    hands = () if rng.random() < _EMPTY_SHARE else scene.hands
    sample = render(replace(scene, rig=Rig.mono(small), sensors=(sensor,), hands=hands), rng)
    return Picture.of_sample(sample)
