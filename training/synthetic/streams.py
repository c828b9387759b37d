"""Endless seeded samples. Sample `index` of a seed is the same however it is reached."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import count

import numpy as np
from numpy.random import Generator

from hand_pose_ros.geometry import Rig
from hand_pose_ros.geometry.crops import StereoCrops
from training.photos.store import crowd_paths
from training.samples import Sample
from training.synthetic.cameras import Kind, window
from training.synthetic.renderer import render
from training.synthetic.scene import Scene
from training.synthetic.staging import random_scene
from training.synthetic.subjects import SUBJECTS, Split

_CLOSE_UP_SPAN = 1.65
"""In hand lengths."""
_LEAST_VISIBLE = 0.25
_EMPTY_SHARE = 0.12
_CROWD_SHARE = 0.35
_crowds = cache(crowd_paths)


def close_up(seed: int, index: int, split: Split = "train", kind: str | None = None) -> Sample:
    """A window of each eye's raw image around `hands[0]`. The rig is that of the windows."""
    rng = sample_rng(seed, index, split)
    while True:
        sample = render(close_up_scene(rng, split, kind), rng)
        if np.mean(sample.hands[0].visible) >= _LEAST_VISIBLE:  # type: ignore[arg-type]
            return sample


def frame(seed: int, index: int, split: Split = "train", kind: str | None = None) -> Sample:
    """Whole images with no hand, one or two."""
    rng = sample_rng(seed, index, split)
    scene = random_scene(rng, split, Kind(kind) if kind else None, hand_pixels=(45, 400))
    return render(replace(scene, hands=()) if rng.random() < _EMPTY_SHARE else scene, rng)


def close_ups(
    seed: int, split: Split = "train", kind: str | None = None, *, start: int = 0
) -> Iterator[Sample]:
    return (close_up(seed, index, split, kind) for index in count(start))


def frames(
    seed: int, split: Split = "train", kind: str | None = None, *, start: int = 0
) -> Iterator[Sample]:
    return (frame(seed, index, split, kind) for index in count(start))


def sample_rng(seed: int, index: int, split: Split) -> Generator:
    return np.random.default_rng([seed, index, SUBJECTS[split].start])


def close_up_scene(rng: Generator, split: Split, kind: str | None) -> Scene:
    scene = random_scene(rng, split, Kind(kind) if kind else None, hand_pixels=(60, 240))
    if _crowds() and rng.random() < _CROWD_SHARE:
        picture = _crowds()[rng.integers(len(_crowds()))]
        scene = replace(scene, backdrop=replace(scene.backdrop, picture=picture))
    hand = scene.hands[0]
    span = _CLOSE_UP_SPAN * hand.subject.hand_length
    crops = StereoCrops.aimed(scene.rig, centre=hand.centre, span=span, size=8)
    # An octagon: the crop's very corners can reach far across a wide lens's image.
    half = np.array([(4, 0), (0, 4), (3.4, 3.4), (3.4, -3.4)])
    edges = 3.5 + np.concatenate([half, -half])
    eyes = []
    for crop in (crops.left, crops.right):
        pixels = crop.eye.project(crop.eye.origin + crop.rays(edges))
        corner, end = np.nanmin(pixels, axis=0), np.nanmax(pixels, axis=0)
        eyes.append(window(crop.eye, corner.astype(int), np.ceil(end - corner).astype(int)))
    return replace(scene, rig=Rig(tuple(eyes)))
