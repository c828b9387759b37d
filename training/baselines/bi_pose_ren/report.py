"""The paper's tables III and IV and its figure 13, from our runs."""

from pathlib import Path

from matplotlib.figure import Figure

from hand_pose_ros.geometry.arrays import Array
from training.baselines.bi_pose_ren.ablation import Results
from training.baselines.bi_pose_ren.pairs import Pairs
from training.baselines.tables import changes_to, table
from training.tasks.bi_pose_ren_paper import PaperRecipe

_NAMES = {
    "mean_pose": "Mean pose, no network",
    "basic_cnn": "Basic-CNN",
    "densenet_cnn": "DenseNet-CNN",
    "densenet_ren": "DenseNet-REN",
    "bi_pose_ren": "Bi-Pose-REN",
}
_SUCCESS_MM = 20


def write_report(results: Results, recipe: PaperRecipe, pairs: Pairs, folder: Path) -> str:
    """Write `report.md` and `iterations.png`, and return the report."""
    curves = {
        _NAMES[name]: [errors.mean() for errors in steps]
        for name, steps in results.iterations.items()
    }
    counts = range(len(next(iter(curves.values()))))
    blocks = [
        "# Bi-Pose-REN and its baselines",
        f"Data: {pairs.source}; {len(pairs.train):,} pairs to train, {len(pairs.test):,} to test.",
        f"Budget: {recipe.steps:,} steps of {recipe.batch_size} samples for each method. "
        "Bi-Pose-REN's are shared between its two iterations of training, "
        "and its Init Net is the trained DenseNet-CNN.",
        changes_to(recipe),
        "The two earlier methods that the paper compares with, Chen et al. and TSBNet, "
        "are left out.",
        "## Table III: the methods",
        "Errors are in space, over the wrist and five fingertips. "
        "± is the standard error over the test pairs; it leaves out the luck of training.",
        table(
            ["Method", "Mean error (mm)", f"All six within {_SUCCESS_MM} mm"],
            ([_NAMES[name], *_scores(errors)] for name, errors in results.methods.items()),
        ),
        "## Table IV: the Init Net",
        table(
            ["Init Net", "Refined (initial) error (mm)"],
            ([name, f"{curve[1]:.2f} ({curve[0]:.2f})"] for name, curve in curves.items()),
        ),
        "## Mean error (mm) after each iteration",
        table(
            ["Init Net", *map(str, counts)],
            ([name, *(f"{error:.2f}" for error in curve)] for name, curve in curves.items()),
        ),
        "![The same as a curve](iterations.png)",
    ]
    text = "\n\n".join(blocks) + "\n"
    (folder / "report.md").write_text(text, encoding="utf-8")

    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    for name, curve in curves.items():
        axes.plot(curve, marker="o", label=f"From {name}")
    axes.axhline(results.methods["mean_pose"].mean(), c="grey", ls="--", label=_NAMES["mean_pose"])
    axes.set(xlabel="Iterations of Bi-Pose-REN", ylabel="Mean error (mm)", xticks=counts)
    axes.legend()
    figure.savefig(folder / "iterations.png", dpi=100)
    return text


def _scores(errors: Array) -> tuple[str, str]:
    by_pair, successes = errors.mean(axis=1), errors.max(axis=1) < _SUCCESS_MM
    standard_error = by_pair.std() / len(by_pair) ** 0.5
    return f"{by_pair.mean():.2f} ± {standard_error:.2f}", f"{successes.mean():.1%}"
