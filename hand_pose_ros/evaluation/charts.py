"""The geometry of the report's charts; the template draws it as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from hand_pose_ros.geometry.arrays import Array

WIDTH, HEIGHT = 440, 220
"""Of the plotting area."""
MAX_POINTS = 1500

_TICK_COUNT = 6


@dataclass(frozen=True)
class Series:
    run: int
    x: Array
    y: Array
    """NaN breaks a line."""
    kind: Literal["line", "dots", "marks"] = "line"
    """Marks stand along the top, whatever their y."""


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    step: float

    @classmethod
    def around(cls, label: str, low: float, high: float) -> Self:
        span = high - low or abs(high) or 1.0
        decade = 10.0 ** math.floor(math.log10(span / _TICK_COUNT))
        step = next(decade * n for n in (1, 2, 5, 10) if decade * n * _TICK_COUNT >= span * 0.999)
        start = math.floor(low / step + 1e-9) * step
        return cls(label, start, max(math.ceil(high / step - 1e-9) * step, start + step), step)

    def share(self, values: Array) -> Array:
        return (values - self.low) / (self.high - self.low)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """Each as a share of the axis, with its text."""
        values = np.arange(self.low, self.high + self.step / 2, self.step)
        return [(share, f"{v:.6g}") for share, v in zip(self.share(values), values, strict=True)]


@dataclass(frozen=True)
class Chart:
    title: str
    x: Axis
    y: Axis
    paths: list[tuple[int, str, str]]
    """Each series' run, kind and SVG path."""


def chart(
    title: str, series: Sequence[Series], *, x_label: str, y_label: str, top: float | None = None
) -> Chart | None:
    """None if there is nothing to draw."""
    xs = np.concatenate([[], *(each.x for each in series)])
    ys = np.concatenate([[], *(each.y for each in series if each.kind != "marks")])
    xs, ys = xs[np.isfinite(xs)], ys[np.isfinite(ys)]
    if not xs.size or not ys.size:
        return None
    x = Axis.around(x_label, xs.min(), xs.max())
    # One wild frame must not flatten the rest; it is drawn on the top edge.
    y = Axis.around(y_label, 0.0, top or min(ys.max(), 3 * np.percentile(ys, 95)))
    return Chart(title, x, y, [(each.run, each.kind, _path(each, x, y)) for each in series])


def _path(series: Series, x_axis: Axis, y_axis: Axis) -> str:
    x, y = _thinned(series)
    across, down = x_axis.share(x) * WIDTH, (1 - np.clip(y_axis.share(y), 0, 1)) * HEIGHT
    steps, is_joined = [], False
    for u, v in zip(across.tolist(), down.tolist(), strict=True):
        if series.kind == "marks":
            steps.append(f"M{u:.1f} {series.run * 8}v7")
        elif math.isfinite(u + v):
            steps.append(f"L{u:.1f} {v:.1f}" if is_joined else f"M{u:.1f} {v:.1f}h0")
        is_joined = series.kind == "line" and math.isfinite(u + v)
    return "".join(steps)


def _thinned(series: Series) -> tuple[Array, Array]:
    """A long line keeps each stretch's peak, so that a page stays small and a spike stays seen."""
    stride = math.ceil(len(series.x) / MAX_POINTS)
    if stride <= 1:
        return series.x, series.y
    starts = np.arange(0, len(series.x), stride)
    y = np.fmax.reduceat(series.y, starts) if series.kind == "line" else series.y[starts]
    return series.x[starts], y
