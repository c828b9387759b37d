"""One HTML page that holds all it shows, and no script."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from hand_pose_ros.evaluation import charts, pictures
from hand_pose_ros.evaluation.accuracy import AUC_RANGES_MM, THRESHOLDS_MM
from hand_pose_ros.evaluation.charts import Chart, Series, chart
from hand_pose_ros.evaluation.hand_errors import Alignment
from hand_pose_ros.evaluation.metrics import METRICS, known_metrics
from hand_pose_ros.evaluation.scoring import Run

_ALIGNMENT_NAMES = {
    Alignment.ABSOLUTE: "Absolute",
    Alignment.ROOT_RELATIVE: "Relative to the root",
    Alignment.SCALED: "Scaled by a true bone",
}


def render_report(runs: Sequence[Run], *, title: str, facts: dict[str, str]) -> str:
    """One run, or two side by side. `facts` say what was evaluated."""
    summaries = [run.summary() for run in runs]
    alignments = {
        kind: name for kind, name in _ALIGNMENT_NAMES.items() if any(s[kind] for s in summaries)
    }
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html.jinja").render(
        title=title,
        facts=facts,
        runs=runs,
        summaries=summaries,
        headlines=[_headline(name, summaries) for name in known_metrics(summaries)],
        alignments=alignments,
        auc_ranges=AUC_RANGES_MM,
        joints=_scored_joints(summaries),
        curves=list(filter(None, _curves(summaries, alignments))),
        plots=list(filter(None, _plots(runs))),
        pictures=[list(map(pictures.picture, run.worst_frames)) for run in runs],
        width=charts.WIDTH,
        height=charts.HEIGHT,
        picture_size=pictures.SIZE,
    )


def _headline(name: str, summaries: Sequence[dict[str, Any]]) -> tuple[str, list[tuple[str, bool]]]:
    """The label, and each run's figure with whether it is the better of two."""
    metric, values = METRICS[name], [summary[name] for summary in summaries]
    texts = list(map(metric.show, values))
    is_contest = metric.better and None not in values and len(set(texts)) > 1
    best = max(values, key=lambda value: value * metric.better) if is_contest else None
    return metric.label, [
        (text, bool(is_contest) and value == best)
        for text, value in zip(texts, values, strict=True)
    ]


def _scored_joints(summaries: Sequence[dict[str, Any]]) -> list[str]:
    tables = [summary["absolute"]["joints"] for summary in summaries if summary["absolute"]]
    known = (name for table in tables for name in table if table[name]["mean_mm"] is not None)
    return list(dict.fromkeys(known))


def _curves(
    summaries: Sequence[dict[str, Any]], alignments: dict[Alignment, str]
) -> list[Chart | None]:
    def curve(title: str, kind: Alignment, key: str, counted: str) -> Chart | None:
        series = [
            Series(index, THRESHOLDS_MM, 100 * np.array(summary[kind][key]))
            for index, summary in enumerate(summaries)
            if summary[kind] and summary[kind][key]
        ]
        return chart(title, series, x_label="threshold (mm)", y_label=f"{counted} (%)", top=100)

    return [
        curve("Success: wrist and tips", Alignment.ABSOLUTE, "wrist_and_tips_success", "hands"),
        curve("Success: every joint", Alignment.ABSOLUTE, "success", "hands"),
        *(
            curve(f"PCK, {name.lower()}", kind, "pck", "joints")
            for kind, name in alignments.items()
        ),
    ]


def _plots(runs: Sequence[Run]) -> list[Chart | None]:
    by_distance, by_time, jitter, counts = [], [], [], []
    for index, run in enumerate(runs):
        errors, times = run.accuracy.hand_errors(), run.accuracy.times.values
        missed = times[run.accuracy.found.values == 0]
        # Two hands in a frame would make a line zigzag between them.
        is_one_path = not run.unrelated and (np.diff(times) > 0).all()
        by_distance.append(Series(index, run.accuracy.distances.values, errors, "dots"))
        by_time.append(Series(index, times, errors, "line" if is_one_path else "dots"))
        by_time.append(Series(index, missed, missed, "marks"))
        if not run.unrelated:
            steadiness = run.steadiness
            jitter.append(Series(index, steadiness.times.values, steadiness.jitters.values))
            counts.append(Series(index, steadiness.times.values, steadiness.hand_counts.values))
    error, time = "fingertip error (mm)", "time (s)"
    most_hands = max([3, *(each.y.max() for each in counts)]) + 0.5
    return [
        chart("Error against distance", by_distance, x_label="distance (m)", y_label=error),
        chart("Error against time; marks are missed hands", by_time, x_label=time, y_label=error),
        chart("Jitter against time", jitter, x_label=time, y_label="jitter (mm)"),
        chart("Hands tracked", counts, x_label=time, y_label="hands", top=most_hands),
    ]
