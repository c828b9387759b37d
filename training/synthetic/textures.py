"""Pictures that go on skin and on backgrounds."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry.arrays import Array, Image, unit
from hand_pose_ros.geometry.skeleton import FINGER_JOINTS
from training.synthetic.articulation import Articulation, bone_axes
from training.synthetic.meshes import vertex_normals
from training.synthetic.subjects import subject
from training.synthetic.template import load_template

PATTERN_COUNT = 160
MARKING_COUNT = 32

_SIZE = 512
DOTS_ACROSS = _SIZE // 8
_CHART_METRES = 0.24
_CHART_ORIGIN = (0.58, 0.88)


def backdrop(source: Path | int) -> Image:
    """A photo, or the pattern with that number, beside its mirror image so that it repeats."""
    if isinstance(source, int):
        square = _pattern(np.random.default_rng(source))
    elif (photo := cv2.imread(str(source))) is not None:
        square = cv2.resize(photo, (_SIZE, _SIZE), interpolation=cv2.INTER_AREA)
    else:
        raise InputError(f"expected a background photo, but {source} is not an image")
    return cv2.cvtColor(np.hstack([square, square[:, ::-1]]), cv2.COLOR_BGR2BGRA)


def _pattern(rng: Generator) -> Image:
    """Overlapping shapes of every size, which is what rooms are made of, with grain and shade."""
    tint = rng.uniform(40, 220) + rng.normal(0, 20, 3)
    contrast, saturation = rng.uniform(15, 75), rng.uniform(4, 40)
    picture = np.full((_SIZE, _SIZE, 3), tint.clip(0, 255), np.uint8)
    slant = rng.uniform(-20, 20)
    for size in np.sort(7 / rng.uniform(0.02, 1, int(np.exp(rng.uniform(2, 6.5)))))[::-1]:
        colour = (tint + rng.normal(0, contrast) + rng.normal(0, saturation, 3)).tolist()
        angle = slant + 90 * rng.integers(2) if rng.random() < 0.7 else rng.uniform(0, 180)
        box = (rng.uniform(0, _SIZE, 2).tolist(), (size * rng.uniform(1, 5), size), angle)
        if rng.random() < 0.25:
            cv2.ellipse(picture, box, colour, -1, cv2.LINE_AA)
        else:
            cv2.fillConvexPoly(picture, cv2.boxPoints(box).astype(np.int32), colour, cv2.LINE_AA)
    shade = 1 + rng.uniform(0.03, 0.2) * _clouds(rng, roughness=rng.uniform(0.4, 1.0))
    if rng.random() < 0.25:  # blinds, shelves and checked cloth repeat, which misleads matching
        stripes = np.tanh(3 * np.sin(np.arange(_SIZE) * rng.uniform(0.1, 0.9)))
        shade *= 1 + rng.uniform(0, 0.25) * stripes + rng.uniform(0, 0.2) * stripes[:, None]
    return (picture * shade[..., None]).clip(0, 255).astype(np.uint8)


def _clouds(rng: Generator, *, roughness: float, coarsest: int = 2) -> Array:
    """Noise of unit deviation; each finer octave is `roughness` times as strong."""
    total = np.zeros((_SIZE, _SIZE), np.float32)
    for octave in range(coarsest, 9):
        cells = rng.standard_normal((2**octave, 2**octave), np.float32)
        total += roughness**octave * cv2.resize(cells, total.shape, interpolation=cv2.INTER_CUBIC)
    return total / total.std()


def grain() -> Image:
    """Blotches, mottling, pores and freckles in four channels; the first three centre on 128."""
    rng = np.random.default_rng(0)
    scales = [(0.6, 4), (0.8, 6), (1.0, 8)]
    noises = [128 + 40 * _clouds(rng, roughness=r, coarsest=c) for r, c in scales]
    freckles = 300 * (_clouds(rng, roughness=0.6, coarsest=7) - 2.1)
    return np.dstack([*noises, freckles]).clip(0, 255).astype(np.uint8)


def projector_dots() -> Image:
    """Scattered dots, one to each cell of eight by eight texels."""
    rng = np.random.default_rng(0)
    rows, columns = np.mgrid[:_SIZE:8, :_SIZE:8] + rng.integers(1, 7, (2, DOTS_ACROSS, DOTS_ACROSS))
    points = np.zeros((_SIZE, _SIZE), np.float32)
    points[rows, columns] = rng.uniform(0.5, 1, rows.shape)
    return cv2.convertScaleAbs(cv2.GaussianBlur(points, (0, 0), 0.85), alpha=1150)


@cache
def _flattened() -> tuple[Array, Array]:
    """The vertices and joints of a hand of typical size, spread flat with the thumbnail up."""
    angles = np.zeros((5, 4))
    angles[:, 0] = np.radians([15, 11, 0, -11, -24])
    hand = Articulation(subject(0), bone_axes(angles, thumb_roll=0.0))
    scale = 0.18 / hand.subject.hand_length
    return hand.skin(np.eye(3)) * scale, hand.joints * scale


@cache
def skin_chart() -> Array:
    """For each vertex: its place on `markings`, how far it faces up, and how far up the arm."""
    vertices, _ = _flattened()
    normals = vertex_normals(vertices, load_template().triangles)
    place = vertices[:, ::2] / _CHART_METRES + _CHART_ORIGIN
    return np.column_stack([place, normals[:, 1], vertices[:, 2]]).astype(np.float32)


def markings(number: int) -> Image:
    """Channels: creases of the palm, wrinkles and veins of the back, nails, and flushed skin."""
    rng = np.random.default_rng(number)
    joints = _flattened()[1][:, ::2]
    palm, back, nails, flush = layers = np.zeros((4, _SIZE, _SIZE), np.uint8)

    def stroke(layer: Image, points: list[Array], value: float, width: float, bow: float) -> None:
        """A curve from the first point to the last, drawn towards the middle one."""
        t = np.linspace(0, 1, 9)[:, None]
        start, bend, end = points + rng.normal(0, bow, (3, 2))
        curve = (1 - t) ** 2 * start + 2 * t * (1 - t) * bend + t * t * end
        texels = ((curve / _CHART_METRES + _CHART_ORIGIN) * _SIZE * 16).astype(np.int32)
        thickness = max(1, round(width / _CHART_METRES * _SIZE))
        cv2.polylines(layer, [texels], False, (value,), thickness, cv2.LINE_AA, shift=4)

    for finger, chain in enumerate(joints[FINGER_JOINTS]):
        along = unit(chain[3] - chain[2])
        across = np.array([along[1], -along[0]])
        web = chain[0] + (0.02 * along if finger else 0.75 * (chain[1] - chain[0]))
        for centre, count in zip((web, chain[1], chain[2]), (2, 3, 2), strict=True):
            for offset in rng.normal(0, 0.0012, count):
                line = [centre + offset * along + s * across for s in (-0.011, 0, 0.011)]
                stroke(palm, line, rng.uniform(130, 255), 0.0006, 0.0005)
        for centre, count in zip(chain[:3], (3, 7, 4), strict=True):
            stroke(flush, [centre] * 3, rng.uniform(100, 220), 0.013, 0.0)
            for offset in rng.normal(0, 0.0025, count):
                bows = ((-0.006, 0.6), (0, 1.6), (0.006, 0.6))
                line = [centre + k * offset * along + s * across for s, k in bows]
                stroke(back, line, rng.uniform(100, 230), 0.0005, 0.0005)
        stroke(flush, [chain[3]] * 3, 255, 0.02, 0.0)
        nail = [chain[3] + s * along for s in (-rng.uniform(0.002, 0.004), 0, 0.001)]
        stroke(nails, nail, 255, (0.012, 0.01, 0.0105, 0.01, 0.008)[finger], 0.0)
        stroke(back, [chain[0] * s for s in (0.1, 0.5, 0.85)], rng.uniform(20, 60), 0.003, 0.004)

    index, middle, little = joints[[5, 9, 17]]
    edge = 0.86 * index - (0.012, 0)
    heart = [0.88 * little + (0.014, 0), 0.75 * middle, (index + middle) * 0.54]
    head = [edge, 0.72 * middle, 0.6 * little + (0.008, 0)]
    life = [edge, 0.6 * middle + (0.008, 0), 0.1 * middle]
    for line in (heart, head, life):
        stroke(palm, line, rng.uniform(170, 255), 0.0009, 0.002)
    for z in rng.normal(-0.002, 0.004, 3):
        stroke(palm, [np.array([x, z]) for x in (-0.03, 0, 0.03)], 150, 0.0005, 0.001)
    for centre in rng.uniform((-0.04, -0.09), (0.04, -0.01), (40, 2)):
        stroke(palm, [centre] * 3, rng.uniform(30, 100), 0.0005, 0.006)
    sigmas = (0.9, 0.9, 0.8, 7.0)
    return np.dstack([cv2.GaussianBlur(a, (0, 0), s) for a, s in zip(layers, sigmas, strict=True)])
