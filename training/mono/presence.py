"""Refits 4CHNet's presence to the crops that a tracker really asks it about.

Training shows it mostly hands, and crops aimed anywhere. A tracker frames whatever it has found as
if it were a hand, and after that training the network takes many such crops for one.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator
from sklearn.linear_model import LogisticRegression

from hand_pose_ros.geometry import Rig
from hand_pose_ros.geometry.arrays import Array, Image, homogeneous, norm
from hand_pose_ros.geometry.crops import Crop
from hand_pose_ros.geometry.rig import Eye
from hand_pose_ros.networks.four_ch_net import SIZE
from hand_pose_ros.networks.four_ch_net.framing import frame_hand
from hand_pose_ros.networks.registry import find_model
from hand_pose_ros.tracking import TrackerSettings
from hand_pose_ros.tracking.loading import load_estimator, load_finder
from training.mono.examples import degraded
from training.parallel import on_all_cores, shards_of
from training.pictures.photos import real_pictures
from training.pictures.picture import Picture
from training.pictures.renders import rendered_pictures
from training.pretrained.landmark_estimator import LandmarkEstimator

_IMAGE_SIZE = (640, 480)
_SHARD = 500
_RENDERS = 1500
_SOURCE_SHARES = (0.6, 0.1, 0.3)
"""Photos with hands, photos without, and renders."""
_ON_A_HAND, _OFF_ALL_HANDS = 0.13, 0.3
"""The joints' mean distance from a labelled hand's, in that hand's sizes."""
_PENALTY = 30.0
_FALSE_HAND_COST = 2.0
"""Against a missed hand, which the next frame may still find."""


def mine_crops(weights: Path, pictures: int) -> tuple[Array, Array]:
    """The trunk's pooled features of crops from so many pictures, and whether each shows a hand."""
    rendered_pictures("train", _RENDERS)  # Fills the cache once, for all the workers.
    shards = shards_of(pictures, _SHARD)
    mined = on_all_cores(partial(_mine_shard, weights), shards, "mining crops")
    features, is_hand = zip(*(row for rows in mined for row in rows), strict=True)
    return np.array(features), np.array(is_hand)


@torch.no_grad()
def refit_presence(trunk: Any, features: Array, is_hand: Array) -> None:
    mean, spread = features.mean(axis=0), features.std(axis=0) + 0.1 * features.std()
    regression = LogisticRegression(
        alpha=_PENALTY, class_weight={False: _FALSE_HAND_COST}, max_iter=1000
    ).fit((features - mean) / spread, is_hand)
    slopes = regression.coef_[0] / spread
    trunk.beliefs.weight[0] = torch.from_numpy(slopes)
    trunk.beliefs.bias[0] = float(regression.intercept_[0] - slopes @ mean)


@torch.no_grad()
def _mine_shard(weights: Path, shard: range) -> list[tuple[Array, bool]]:
    torch.set_num_threads(1)
    settings = TrackerSettings(weights=str(weights), device="cpu", threads=1)
    find, estimate = load_finder(settings), load_estimator(settings)
    network: Any = find_model("four_ch_net", weights).load()
    teacher, rng = LandmarkEstimator(threads=1), np.random.default_rng(shard.start)
    sources = [real_pictures("training"), real_pictures("backgrounds")]
    sources.append(rendered_pictures("train", _RENDERS))
    eye, rows = Rig.assumed(*_IMAGE_SIZE).eyes[0], []
    for _ in shard:
        source = sources[rng.choice(len(sources), p=_SOURCE_SHARES)]
        clean, hands = _moved(source[rng.integers(len(source))], rng)
        image = degraded(clean, rng)
        rough = [*find(eye, image), *_stray_crops(eye, hands, rng)]
        for crop in (view.own_crop for view in estimate(rough, {eye: image})):
            *_, pooled, pose, _ = network.trunk(torch.from_numpy(crop.sample(image)[None]))
            pixels = eye.project(crop.rays(pose[0, :, :2].numpy() + (SIZE - 1) / 2))
            distances = norm(hands - pixels).mean(axis=1) / np.ptp(hands, axis=1).max(axis=1)
            nearest = distances.min(initial=np.inf)
            # A crowded photo has further hands without labels, which the teacher must rule out.
            if nearest < _ON_A_HAND or (
                nearest > _OFF_ALL_HANDS and teacher([crop.sample(clean)]).presence[0] < 0.5
            ):
                rows.append((pooled[0].numpy(), bool(nearest < _ON_A_HAND)))
    return rows


def _moved(picture: Picture, rng: Generator) -> tuple[Image, Array]:
    """Turned and enlarged, so that LocSeg errs as it would on a picture that it has never seen."""
    image, size = picture.image(), np.array(_IMAGE_SIZE)
    shape = np.array(image.shape[1::-1])
    zoom = (size / shape).min() * rng.uniform(0.9, 1.6)
    affine = cv2.getRotationMatrix2D((shape / 2).tolist(), rng.normal(0, 40), zoom)
    affine[:, 2] += (size - shape) / 2 + rng.normal(0, 30, 2)
    hands = picture.whole_hands
    return cv2.warpAffine(image, affine, _IMAGE_SIZE), homogeneous(hands) @ affine.T


def _stray_crops(eye: Eye, hands: Array, rng: Generator) -> Iterator[Crop]:
    """One anywhere, and one beside a hand, where a track that has slipped would look."""
    [forward] = eye.rays(rng.uniform(0.15, 0.85, (1, 2)) * _IMAGE_SIZE)
    up = np.r_[rng.normal(0, 1, 2), 0]
    yield Crop.aimed(eye, forward=forward, up=up, span=rng.uniform(0.15, 0.8), size=SIZE)
    for hand in hands[:1]:
        slip = rng.normal(0, 0.45 * np.ptp(hand, axis=0).max(), 2)
        yield frame_hand(eye, eye.rays(hand + slip))
