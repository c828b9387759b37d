"""Shows a run's progress: a bar in the terminal, and curves in TensorBoard's files."""

from collections.abc import Mapping
from pathlib import Path
from statistics import fmean

from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from training.runs import Standing
from training.task import Recipe

_STEPS_PER_POINT = 20
_BAR = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"


class Monitor:
    def __init__(self, folder: Path, recipe: Recipe, standing: Standing) -> None:
        self._recipe = recipe
        # Points that a killed run wrote after its last saved state are about to be written again.
        self._board = SummaryWriter(str(folder), purge_step=standing.step + 1, flush_secs=10)
        self._bar = tqdm(
            total=1.0, initial=standing.progress(recipe), bar_format=_BAR, disable=None
        )
        self._recent: list[Mapping[str, float]] = []
        self._losses: dict[str, float] = {}

    def step(self, standing: Standing, terms: Mapping[str, float]) -> None:
        self._recent.append(terms)
        if len(self._recent) == _STEPS_PER_POINT:
            self._losses = {name: fmean(step[name] for step in self._recent) for name in terms}
            self._recent.clear()
            self._plot("loss", {**self._losses, "total": sum(self._losses.values())}, standing)
            self._plot("time", {"network_share": standing.network_share}, standing)
        status = f"step {standing.step}, loss {sum((self._losses or terms).values()):.4g}"
        self._bar.set_postfix_str(f"{status}, network {standing.network_share:.0%}", refresh=False)
        self._bar.update(standing.progress(self._recipe) - self._bar.n)

    def validation(self, standing: Standing, figures: Mapping[str, float]) -> None:
        self._plot("validation", figures, standing)
        shown = {**figures, **{f"loss/{name}": value for name, value in self._losses.items()}}
        text = ", ".join(f"{name} {value:.4g}" for name, value in shown.items())
        with tqdm.external_write_mode():
            print(f"step {standing.step}, {standing.seconds / 60:.1f} min: {text}", flush=True)

    def close(self) -> None:
        self._bar.close()
        self._board.close()

    def _plot(self, group: str, values: Mapping[str, float], standing: Standing) -> None:
        for name, value in values.items():
            self._board.add_scalar(f"{group}/{name}", value, standing.step)
