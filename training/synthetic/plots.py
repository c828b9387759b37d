"""Pictures of the data: a contact sheet, and the Bi-Pose-REN paper's plots of coverage."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from hand_pose_ros.geometry import Side
from hand_pose_ros.geometry.arrays import Array, Image, norm
from hand_pose_ros.geometry.skeleton import BONES, FINGER_JOINTS, MIDDLE_KNUCKLE
from training.samples import Sample
from training.synthetic.template import axes_along

_TILE = 200
_PAIRS_ACROSS = 4
_SEEN, _HIDDEN = (80, 255, 80), (60, 60, 255)


def contact_sheet(samples: Sequence[Sample]) -> Image:
    """Pairs side by side: the left eye as it is, the right with its labels and mask."""
    rows = -(-len(samples) // _PAIRS_ACROSS)
    sheet = np.zeros((rows, _PAIRS_ACROSS, 2, _TILE, _TILE, 3), np.uint8)
    for tiles, sample in zip(sheet.reshape(-1, *sheet.shape[2:]), samples, strict=False):
        for tile, image in zip(tiles, sample.images, strict=True):
            fitted, scale = _fitted(image)
            tile[: len(fitted), : fitted.shape[1]] = np.atleast_3d(fitted)
        _draw_labels(tiles[1], sample, scale)
    return sheet.transpose(0, 3, 1, 2, 4, 5).reshape(rows * _TILE, -1, 3)


def _fitted(image: Image) -> tuple[Image, float]:
    scale = _TILE / max(image.shape[:2])
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    return cv2.resize(image, None, fx=scale, fy=scale, interpolation=method), scale


def _draw_labels(tile: Image, sample: Sample, scale: float) -> None:
    assert sample.masks is not None
    for number, hand in enumerate(sample.hands, start=1):
        assert hand.joints is not None
        assert hand.visible is not None
        mask, _ = _fitted((sample.masks[1] == number).astype(np.uint8))
        outlines, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        cv2.drawContours(tile, outlines, -1, (255, 200, 0))
        pixels = (sample.rig.eyes[1].project(hand.joints) + 0.5) * scale - 0.5
        points = np.nan_to_num(pixels, nan=-1).clip(-1e4, 1e4).round().astype(np.int32)
        cv2.polylines(tile, list(points[BONES]), False, (255, 255, 255), 1, cv2.LINE_AA)
        for point, seen in zip(points.tolist(), hand.visible[1], strict=True):
            cv2.circle(tile, point, 2, _SEEN if seen else _HIDDEN, -1, cv2.LINE_AA)


def describe(joints: Array, side: Side | None) -> tuple[Array, Array, Array]:
    """A hand's viewpoint, articulation and shape, as a right hand's.

    The wrist plays no part, because some data sets have no label for it.
    """
    joints = joints * (-1 if side is Side.LEFT else 1, 1, 1)
    along = joints[1] - joints[MIDDLE_KNUCKLE]
    palm = axes_along(along, np.cross(along, joints[17] - joints[5]))
    bones = np.diff(joints[FINGER_JOINTS], axis=1).reshape(-1, 3)
    return palm.ravel(), (bones / norm(bones)[:, None] @ palm).ravel(), 1000 * norm(bones)


def plot_coverage(groups: dict[str, list[tuple[Array, Array, Array]]], path: Path) -> None:
    """t-SNE of viewpoint, articulation and both, and PCA of shape, for groups of `describe`s."""
    from matplotlib.figure import Figure
    from sklearn.decomposition import PCA
    from sklearn.manifold import TSNE

    hands = [hand for group in groups.values() for hand in group]
    viewpoint, articulation, shape = map(np.array, zip(*hands, strict=True))
    both = np.hstack([part / part.var(axis=0).sum() ** 0.5 for part in (viewpoint, articulation)])
    embed = TSNE(perplexity=min(30, len(hands) - 1), random_state=0).fit_transform
    panels = {
        "Viewpoint (t-SNE)": embed(viewpoint),
        "Articulation (t-SNE)": embed(articulation),
        "Both (t-SNE)": embed(both),
        "Bone lengths (PCA, mm)": PCA(2).fit_transform(shape),
    }
    figure = Figure(figsize=(16, 4.2), layout="constrained")
    ends = np.cumsum([len(group) for group in groups.values()])
    for axes, (title, points) in zip(figure.subplots(1, 4), panels.items(), strict=True):
        for name, group in zip(groups, np.split(points, ends[:-1]), strict=True):
            axes.scatter(*group.T, s=5, label=name)
        axes.set_title(title)
    axes.legend()
    figure.savefig(path, dpi=100)
