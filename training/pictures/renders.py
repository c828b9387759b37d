"""Whole frames, rendered small and with one eye because that is several times quicker."""

from dataclasses import replace

from tqdm import tqdm

from hand_pose_ros.geometry import Rig
from hand_pose_ros.networks.files import cache_folder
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
    pictures: list[Picture] = []
    for start in tqdm(range(0, count, _SHARD), f"{split} frames", leave=False, disable=None):
        indices = range(start, min(start + _SHARD, count))
        path = cache_folder() / "frames" / f"{split}-{start}-{indices.stop}.npz"
        if not path.exists():
            write_pictures(path, [_render(split, index) for index in indices])
        pictures += read_pictures(path)
    return pictures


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
