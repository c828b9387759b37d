"""Stereo pairs of known disparity, made by warping one real photo for each eye."""

import cv2
import numpy as np
from numpy.random import Generator

from hand_pose_ros.geometry.arrays import Array, Image, homogeneous, unit
from hand_pose_ros.geometry.skeleton import BONES, MIDDLE_KNUCKLE, PALM, TYPICAL_HAND_LENGTH, WRIST
from hand_pose_ros.networks.bi_pose_ren.regions import CROP_SIZE, CROP_SPAN
from training.parallel import on_all_cores, shards_of
from training.photos import Photo, balanced_chances, load_photos
from training.pretrained.convention import JOINTS_FROM_LANDMARKS
from training.stereo.pairs import PAIR

# In hand lengths.
_FINGER_WIDTH = 0.125
_PALM_MARGIN = 0.2
_FOREARM_WIDTH = 0.36
_HALF_THICKNESS = 0.05
_FIELD_SIZE = 40
"""The disparity is smooth, so it is worked out on a grid of this size."""
_SHARD = 1000


def warped_pairs(count: int) -> Array:
    """Of the training photos."""
    shards = shards_of(count, _SHARD)
    return np.concatenate(on_all_cores(_warp_shard, shards, "warping photos"))


def _warp_shard(shard: range) -> Array:
    photos, rng = load_photos(), np.random.default_rng(shard.start)
    chosen = rng.choice(len(photos), size=len(shard), p=balanced_chances(photos))
    return np.array([warped_pair(photos[index], rng) for index in chosen])


def labelled_points(photo: Photo) -> Array:
    """(21, 3) columns, rows and depths in the photo's pixels, by this project's convention."""
    return JOINTS_FROM_LANDMARKS @ np.c_[photo.pixels, photo.depths]


def warped_pair(photo: Photo, rng: Generator) -> Array:
    """A crop pair with the photo's hand at a random turn, size and parallax."""
    length = CROP_SIZE / CROP_SPAN * rng.uniform(0.9, 1.12)
    points, scale = labelled_points(photo), length / photo.length
    middle = (points.min(axis=0) + points.max(axis=0))[:2] / 2
    crop_from_photo = cv2.getRotationMatrix2D(tuple(middle), rng.uniform(0, 360), scale)
    crop_from_photo[:, 2] += (CROP_SIZE - 1) / 2 - middle
    grey = cv2.cvtColor(photo.image(), cv2.COLOR_BGR2GRAY)
    if scale < 0.8:
        grey = cv2.GaussianBlur(grey, (0, 0), 0.35 / scale)
    image = cv2.warpAffine(grey, crop_from_photo, (CROP_SIZE,) * 2, borderMode=cv2.BORDER_REFLECT)

    parallax = np.exp(rng.uniform(np.log(0.05), np.log(0.3)))
    pixels = homogeneous(points[:, :2]) @ crop_from_photo.T
    truth = np.c_[pixels, rng.normal(0, 1) - parallax * scale * points[:, 2]]
    crops = warp_to_stereo(image, truth, length=length, parallax=parallax, rng=rng)
    return np.array((crops, truth, parallax, 1e3 * TYPICAL_HAND_LENGTH / length), PAIR)


def warp_to_stereo(
    image: Image, joints: Array, *, length: float, parallax: float, rng: Generator
) -> list[Image]:
    """Left and right views of a square image in which the joints have these stereo coordinates.

    The background moves by a shift of its own, and each eye has its own exposure and noise.
    """
    size = len(image)
    mask = _silhouette(size, joints[:, :2], length)
    # Skin stands in front of the joints, by a half circle across a finger.
    radius = _HALF_THICKNESS * length
    inside = np.minimum(cv2.distanceTransform(mask, cv2.DIST_L2, 3), radius)
    disparity = _bone_disparity(size, joints, length) + parallax * np.sqrt(
        inside * (2 * radius - inside)
    )

    picture = image.reshape(size, size, -1).astype(np.float32)
    cover = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), length / 100)
    background = _without_hand(picture, cover, length)
    behind = joints[:, 2].min() - parallax * length * rng.uniform(0.2, 2.0)
    columns, rows = np.meshgrid(*[np.arange(size, dtype=np.float32)] * 2)

    def shifted(layer: Array, shift: Array | float) -> Array:
        sources = (columns - shift).astype(np.float32)
        moved = cv2.remap(layer, sources, rows, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
        return moved.reshape(size, size, -1)

    noise, views = rng.uniform(0.5, 3.0), []
    for half in (0.5, -0.5):
        shift = half * shifted(disparity.astype(np.float32), half * disparity)[..., 0]
        alpha = shifted(cover, shift)
        view = alpha * shifted(picture, shift) + (1 - alpha) * shifted(background, half * behind)
        view = view * np.exp(rng.normal(0, 0.08)) + rng.normal(0, noise, view.shape)
        views.append(view.round().clip(0, 255).astype(np.uint8).reshape(image.shape))
    return views


def _silhouette(size: int, pixels: Array, length: float) -> Image:
    mask = np.zeros((size, size), np.uint8)
    points = pixels.round().astype(np.int32)
    palm = cv2.convexHull(points[[*PALM, 1, 2]])
    cv2.fillConvexPoly(mask, palm, (1,))
    cv2.polylines(mask, [palm], True, (1,), round(_PALM_MARGIN * length))
    cv2.polylines(mask, list(points[BONES]), False, (1,), round(_FINGER_WIDTH * length))
    elbow = pixels[WRIST] + length * unit(pixels[WRIST] - pixels[MIDDLE_KNUCKLE])
    forearm = np.array([points[WRIST], elbow], np.int32)
    cv2.polylines(mask, [forearm], False, (1,), round(_FOREARM_WIDTH * length))
    return mask


def _bone_disparity(size: int, joints: Array, length: float) -> Array:
    """Each pixel's disparity, from the bones nearest to it."""
    shares = np.linspace(0, 1, 4)[:, None, None]
    along = (joints[BONES[:, 0]] * shares + joints[BONES[:, 1]] * (1 - shares)).reshape(-1, 3)
    ticks = (np.arange(_FIELD_SIZE) + 0.5) * size / _FIELD_SIZE - 0.5
    squared = (ticks[:, None, None] - along[:, 1]) ** 2 + (ticks[:, None] - along[:, 0]) ** 2
    weights = (squared / length**2 + 0.04**2) ** -3
    return cv2.resize(weights @ along[:, 2] / weights.sum(axis=-1), (size, size))


def _without_hand(picture: Array, cover: Array, length: float) -> Array:
    """The picture with the hand painted over, so that shifting it shows no second hand."""
    clear, window = 1 - cover[..., None], (round(length / 3) | 1,) * 2
    around = cv2.blur(picture * clear, window).reshape(picture.shape)
    return picture * clear + around / (cv2.blur(clear, window)[..., None] + 1e-4) * (1 - clear)
