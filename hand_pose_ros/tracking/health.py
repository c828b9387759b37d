"""Judges a stereo calibration by the hands that are seen through it."""

from collections import Counter, deque
from dataclasses import dataclass
from itertools import islice
from statistics import median

import numpy as np

from hand_pose_ros.geometry import Rig
from hand_pose_ros.tracking.matching import Match, Verdict

_VERDICTS_COUNTED = 15
_MATCHES_KEPT = 150
_LASTING_ROW_OFFSET = 0.025
_ROW_NOISE = 0.03
"""Both in hand lengths. The networks' noise averages out over frames; a calibration's stays."""


@dataclass(frozen=True, kw_only=True)
class Health:
    ok: bool
    message: str
    row_error_px: float | None = None
    hand_length: float | None = None
    """Metres, as the stereo pair has measured the longest-tracked hand."""


class CalibrationMonitor:
    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._matches: deque[Match] = deque(maxlen=_MATCHES_KEPT)
        self.fault: Verdict | None = None

    def record(self, match: Match) -> None:
        if match.verdict is Verdict.DIFFERENT_HANDS:
            return
        self._matches.append(match)
        verdicts = Counter(kept.verdict for kept in self._recent())
        commonest, _ = verdicts.most_common(1)[0]
        row_offset = abs(median(kept.row_offset for kept in self._matches))
        if commonest is not Verdict.SAME_HAND:
            self.fault = commonest
        elif row_offset > _LASTING_ROW_OFFSET + _ROW_NOISE / len(self._matches) ** 0.5:
            self.fault = Verdict.ROWS_APART
        else:
            self.fault = None

    def health(self, hand_length: float | None) -> Health:
        if not self._rig.is_stereo:
            return Health(ok=True, message="one camera: depth comes from the size of the hand")
        if not self._matches:
            return Health(ok=True, message="no hand has been seen by both eyes yet")
        row_angle = float(np.median([match.row_errors for match in self._recent()]))
        row_error = abs(row_angle) * self._rig.eyes[0].camera.fy
        apparent_length = median(match.hand_length for match in self._recent())
        messages = {
            None: "the calibration agrees with the hands",
            Verdict.SWAPPED_EYES: "the eyes are swapped: hands triangulate behind the cameras. "
            "Exchange the left and right images, or correct `mirrored`",
            Verdict.ROWS_APART: f"the eyes' rows are {row_error:.1f} px apart. "
            "Check `rectified` and which image is which, or calibrate again",
            Verdict.IMPOSSIBLE_SIZE: f"a baseline of {self._rig.baseline * 1e3:.1f} mm makes "
            f"hands {apparent_length * 1e3:.0f} mm long. Check the baseline and its unit",
        }
        return Health(
            ok=self.fault is None,
            message=messages[self.fault],
            row_error_px=row_error,
            hand_length=hand_length,
        )

    def _recent(self) -> list[Match]:
        return list(islice(reversed(self._matches), _VERDICTS_COUNTED))
