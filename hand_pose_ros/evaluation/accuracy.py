"""A run against the truth."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hand_pose_ros.evaluation import curves
from hand_pose_ros.evaluation.columns import MILLIMETRES, Column, mean, percentile, row_means
from hand_pose_ros.evaluation.hand_errors import (
    WRIST_AND_TIPS,
    Alignment,
    joint_errors,
    wrist_angle_error,
)
from hand_pose_ros.evaluation.matching import image_size, match_hands
from hand_pose_ros.geometry import Camera
from hand_pose_ros.geometry.arrays import Array, norm
from hand_pose_ros.geometry.skeleton import JOINT_COUNT, JOINT_NAMES, TIPS
from hand_pose_ros.recordings.poses import HandRecord, PoseFrame

THRESHOLDS_MM = np.arange(0.0, 81.0)
AUC_RANGES_MM = ((0, 30), (0, 50), (20, 50))
PAPERS_ALIGNMENTS = (Alignment.ABSOLUTE, Alignment.ROOT_RELATIVE, Alignment.SCALED)

_NOTHING = HandRecord()


class Accuracy:
    """One row for each true hand in each frame. Errors are in millimetres."""

    def __init__(self) -> None:
        self.frames = 0
        self.errors = {alignment: Column(JOINT_COUNT) for alignment in Alignment}
        self.times, self.distances, self.found = Column(), Column(), Column()
        self._pixel_errors, self._relative_pixel_errors = Column(), Column()
        self._angles, self._sides, self._within_sigma = Column(), Column(), Column()
        self._invented: int | None = None
        self._last_ids: dict[object, int] = {}
        self._id_switches = 0

    def add(
        self, truth: PoseFrame, hands: Sequence[HandRecord], *, time: float, camera: Camera
    ) -> float:
        """Score a frame. Its largest error: infinite if a hand is missed or invented."""
        self.frames += 1
        matches = match_hands(truth.hands, hands)
        worst = 0.0
        for index, true in enumerate(truth.hands):
            hand = hands[matches[index]] if index in matches else _NOTHING
            if index in matches or _is_in_view(true, camera):
                self.times.append(time)
                self.found.append(index in matches)
                worst = max(worst, self._add_hand(true, hand))
                self._follow_id(true.id if true.id is not None else true.side or index, hand)
        if truth.exhaustive:
            self._invented = (self._invented or 0) + len(hands) - len(matches)
            return np.inf if len(hands) > len(matches) else worst
        return worst

    def _add_hand(self, true: HandRecord, hand: HandRecord) -> float:
        errors = {kind: joint_errors(true.joints, hand.joints, kind) for kind in Alignment}
        for alignment, column in self.errors.items():
            column.append(errors[alignment] * MILLIMETRES)
        absolute = errors[Alignment.ABSOLUTE]
        self.distances.append(None if true.joints is None else mean(norm(true.joints)))
        self._angles.append(wrist_angle_error(true, hand))
        self._sides.append(true.side == hand.side if true.side and hand.side else None)
        margins = absolute * np.nan if hand.sigma is None else hand.sigma - absolute
        self._within_sigma.append(mean(np.heaviside(margins[np.isfinite(margins)], 1.0)))

        pixel_error = mean(joint_errors(true.pixels, hand.pixels, Alignment.ABSOLUTE))
        size = np.nan if true.pixels is None else image_size(true.pixels)
        self._pixel_errors.append(pixel_error)
        self._relative_pixel_errors.append(None if pixel_error is None else pixel_error / size)
        if hand is _NOTHING:
            return np.inf
        return percentile(absolute, 100, MILLIMETRES) or pixel_error or 0.0

    def _follow_id(self, true_identity: object, hand: HandRecord) -> None:
        if hand.id is not None:
            self._id_switches += self._last_ids.get(true_identity, hand.id) != hand.id
            self._last_ids[true_identity] = hand.id

    @property
    def id_switches(self) -> int | None:
        """How often a true hand's reported id changed; None for a tracker without ids."""
        return self._id_switches if self._last_ids else None

    def hand_errors(self) -> Array:
        """Each row's mean fingertip error, or that of its known joints where no tip is known."""
        errors = self.errors[Alignment.ABSOLUTE].values
        tips = row_means(errors[:, TIPS])
        return tips if np.isfinite(tips).any() else row_means(errors)

    def summary(self) -> dict[str, Any]:
        errors = {alignment: column.values for alignment, column in self.errors.items()}
        absolute, found = errors[Alignment.ABSOLUTE], self.found.values
        within_20_mm = curves.success(absolute[:, WRIST_AND_TIPS], np.array([20.0]))
        return {
            "labelled_frames": self.frames,
            "true_hands": len(found),
            "found_share": mean(found),
            "hands_missed": int((found == 0).sum()),
            "hands_invented": self._invented,
            "fingertip_error_mm": mean(absolute[:, TIPS]),
            "worst_frame_mm": percentile(self.hand_errors(), 100),
            "joint_error_mm": mean(absolute),
            "wrist_and_tips_error_mm": mean(absolute[:, WRIST_AND_TIPS]),
            "wrist_and_tips_within_20_mm": None if within_20_mm is None else float(within_20_mm[0]),
            "knuckle_relative_error_mm": mean(errors[Alignment.KNUCKLE_RELATIVE]),
            "wrist_angle_error_deg": mean(np.degrees(self._angles.values)),
            "pixel_error_px": mean(self._pixel_errors.values),
            "pixel_error_share": mean(self._relative_pixel_errors.values),
            "side_right_share": mean(self._sides.values),
            "within_sigma_share": mean(self._within_sigma.values),
            **{str(kind): _papers_metrics(errors[kind]) for kind in PAPERS_ALIGNMENTS},
        }


def _is_in_view(true: HandRecord, camera: Camera) -> bool:
    """Motion capture and rendered sets also know hands that the camera cannot see."""
    if true.pixels is None:
        return False
    known = ~np.isnan((true.pixels if true.joints is None else true.joints)[:, 0])
    return bool(known.any() and camera.contains(true.pixels[known]).mean() >= 0.5)


def _papers_metrics(errors: Array) -> dict[str, Any] | None:
    def listed(curve: Array | None) -> list[float] | None:
        return None if curve is None else curve.tolist()

    if np.isnan(errors).all():
        return None
    return {
        "mean_mm": mean(errors),
        "median_mm": percentile(errors, 50),
        **{f"auc_{low}_{high}": curves.auc(errors, low, high) for low, high in AUC_RANGES_MM},
        "joints": {
            name: {"mean_mm": mean(column), "median_mm": percentile(column, 50)}
            for name, column in zip(JOINT_NAMES, errors.T, strict=True)
        },
        "thresholds_mm": THRESHOLDS_MM.tolist(),
        "pck": listed(curves.pck(errors, THRESHOLDS_MM)),
        "success": listed(curves.success(errors, THRESHOLDS_MM)),
        "wrist_and_tips_success": listed(curves.success(errors[:, WRIST_AND_TIPS], THRESHOLDS_MM)),
    }
