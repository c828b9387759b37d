"""The papers' curves, from errors that are NaN where unknown and infinite where missed."""

import numpy as np

from hand_pose_ros.geometry.arrays import Array


def pck(errors: Array, thresholds: Array) -> Array | None:
    """The share of joints whose error is within each threshold."""
    known = np.sort(errors[~np.isnan(errors)])
    return np.searchsorted(known, thresholds, side="right") / known.size if known.size else None


def success(errors: Array, thresholds: Array) -> Array | None:
    """The share of hands (rows) with every joint within each threshold."""
    return pck(np.fmax.reduce(errors, axis=1), thresholds)


def auc(errors: Array, low: float, high: float) -> float | None:
    """The exact area under the PCK curve between two thresholds, as a share of the most."""
    known = errors[~np.isnan(errors)]
    return float(np.clip((high - known) / (high - low), 0, 1).mean()) if known.size else None
