"""Pass or fail, for a user's CI."""

from collections.abc import Mapping
from typing import Any

from hand_pose_ros.errors import InputError

DEFAULT_MIN_FOUND = 0.98


class Limits:
    """A limit on the error brings one on the share found, or losing hard hands would pass."""

    def __init__(self, *, max_error_mm: float | None, min_found: float | None) -> None:
        if max_error_mm is not None and not max_error_mm >= 0:
            raise InputError(f"--max-error must be millimetres, 0 or more, got {max_error_mm}")
        if min_found is not None and not 0 <= min_found <= 1:
            raise InputError(f"--min-found must be a share from 0 to 1, got {min_found}")
        self._max_error_mm = max_error_mm
        is_implied = min_found is None and max_error_mm is not None
        self._min_found = DEFAULT_MIN_FOUND if is_implied else min_found

    def failures(self, summary: Mapping[str, Any]) -> list[str]:
        """Without truth, the share found is that of frames with a hand."""
        failures = []
        error, found = summary["fingertip_error_mm"], summary["found_share"]
        found = summary["tracked_share"] if found is None else found
        if self._min_found is not None and found < self._min_found:
            failures.append(f"{found:.2%} of the hands were found, below {self._min_found:.2%}")
        if self._max_error_mm is None:
            return failures
        if error is None:
            failures.append("no fingertip was both found and known in 3D, so there is no error")
        elif error > self._max_error_mm:
            failures.append(f"the fingertip error is {error:.2f} mm, above {self._max_error_mm:g}")
        return failures
