"""A run's folder: the state to resume from, the weights, and a summary to read."""

import json
import math
import pickle
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import nn

from hand_pose_ros.errors import InputError
from hand_pose_ros.networks.checkpoints import save_weights
from hand_pose_ros.networks.files import replacing
from training.task import Recipe, Task


@dataclass(kw_only=True)
class Standing:
    """How far a run has come, over all the times that it was started."""

    step: int = 0
    seconds: float = 0.0
    data_seconds: float = 0.0
    network_seconds: float = 0.0
    best: dict[str, float] = field(default_factory=dict)
    """The best validation's figures, and its step."""

    def progress(self, recipe: Recipe, *, ahead: float = 0.0) -> float:
        """From 0 to 1, by steps or by time, whichever is further."""
        by_time = self.seconds / 60 / (recipe.minutes or math.inf)
        return min(max((self.step + ahead) / recipe.steps, by_time), 1.0)

    @property
    def network_share(self) -> float:
        """Of the steps' time, the share that was not spent waiting for data."""
        return self.network_seconds / (self.network_seconds + self.data_seconds or math.inf)


class RunFolder:
    def __init__(self, path: Path, task: Task, *, processes: int) -> None:
        self.path, self._task = path, task
        self.best_weights = path / "best.safetensors"
        self.last_weights = path / "last.safetensors"
        self._state = path / "state.pt"
        recipe = task.recipe.model_dump(mode="json")
        self._settings = {**task.identity._asdict(), **recipe, "processes": processes}

    def read_state(self) -> tuple[Standing, dict[str, Any]] | None:
        """The standing and the learner's state, if the run has been started before."""
        if not self._state.exists():
            if self.best_weights.exists():
                raise InputError(f"{self.path} holds another run's weights; use a new folder")
            return None
        try:
            state = torch.load(self._state, map_location="cpu", weights_only=True)
        except (OSError, EOFError, RuntimeError, pickle.UnpicklingError) as error:
            raise InputError(f"cannot resume from {self._state}: {error}") from None
        changes = [
            f"{name} was {state['settings'].get(name)} and is now {value}"
            for name, value in self._settings.items()
            if state["settings"].get(name) != value
        ]
        if changes:
            raise InputError(
                f"{self.path} holds a run with other settings: {'; '.join(changes)}. "
                "Repeat its command, or start from its weights in a new folder with --weights"
            )
        return Standing(**state["standing"]), state["learner"]

    def write_state(self, standing: Standing, learner: dict[str, Any]) -> None:
        summary = {"settings": self._settings, "standing": asdict(standing)}
        with replacing(self._state) as scratch:
            torch.save({**summary, "learner": learner}, scratch)
        with replacing(self.path / "summary.json") as scratch:
            summary_text = json.dumps(
                {**summary, "network_share": standing.network_share}, indent=2
            )
            scratch.write_text(summary_text + "\n")

    def write_weights(self, model: nn.Module, path: Path, figures: dict[str, float]) -> None:
        # Paths would tell whoever gets the weights about the machine that trained them.
        recipe = self._task.recipe
        paths = {name for name, value in recipe if isinstance(value, Path)}
        notes = {"recipe": recipe.model_dump_json(exclude=paths), "validation": json.dumps(figures)}
        save_weights(model, path, self._task.identity, notes=notes)
