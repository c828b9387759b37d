"""How each headline metric is named and printed, in the terminal, the report and the benchmark."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Metric:
    label: str
    form: str
    better: int = -1
    """-1 if less is better, 1 if more is, 0 if neither."""

    def show(self, value: float | None) -> str:
        return "-" if value is None else self.form.format(value)


_MM, _SHARE, _COUNT = "{:.1f} mm", "{:.1%}", "{:,}"

METRICS = {
    "frames": Metric("Frames", _COUNT, 0),
    "labelled_frames": Metric("Frames with truth", _COUNT, 0),
    "tracked_share": Metric("Frames with a hand", _SHARE, 0),
    "found_share": Metric("True hands found", _SHARE, 1),
    "hands_missed": Metric("Hands missed", _COUNT),
    "hands_invented": Metric("Hands invented", _COUNT),
    "fingertip_error_mm": Metric("Mean fingertip error", _MM),
    "worst_frame_mm": Metric("Worst frame", _MM),
    "joint_error_mm": Metric("Mean joint error", _MM),
    "wrist_and_tips_error_mm": Metric("Mean wrist and tips error", _MM),
    "wrist_and_tips_within_20_mm": Metric("Wrist and tips within 20 mm", _SHARE, 1),
    "knuckle_relative_error_mm": Metric("Error relative to middle knuckle", _MM),
    "wrist_angle_error_deg": Metric("Wrist angle error", "{:.1f}°"),
    "pixel_error_px": Metric("2D error", "{:.1f} px"),
    "pixel_error_share": Metric("2D error over hand's size", _SHARE),
    "side_right_share": Metric("Side right", _SHARE, 1),
    "within_sigma_share": Metric("Errors within sigma", _SHARE, 0),
    "id_switches": Metric("Id switches", _COUNT),
    "jitter_mm": Metric("Jitter, frame to frame", _MM),
    "still_jitter_mm": Metric("Jitter, last 20 frames", _MM),
    "bone_spread_mm": Metric("Bone-length spread", _MM),
    "unfitted_bone_spread_mm": Metric("Bone-length spread before the fit", _MM),
    "eye_disagreement_px": Metric("Disagreement between the eyes", "{:.2f} px"),
    "refined_share": Metric("Hands refined", _SHARE, 0),
    "time_ms": Metric("Time per frame", "{:.1f} ms"),
    "time_p99_ms": Metric("Time per frame, 99th percentile", "{:.1f} ms"),
}


def known_metrics(summaries: Iterable[Mapping[str, Any]]) -> list[str]:
    """The headline metrics that any of the runs has."""
    known = {name for summary in summaries for name in METRICS if summary.get(name) is not None}
    return [name for name in METRICS if name in known]


def text_table(title: str, columns: Sequence[tuple[str, Mapping[str, Any]]]) -> str:
    """Named summaries side by side."""
    rows = [[title, *(name for name, _ in columns)]]
    for name in known_metrics(summary for _, summary in columns):
        metric = METRICS[name]
        rows.append([metric.label, *(metric.show(summary.get(name)) for _, summary in columns)])
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "   ".join([label.ljust(first), *map(str.rjust, cells, widths)]) for label, *cells in rows
    )
