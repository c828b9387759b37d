"""The one training loop. Running it again on the same folder resumes the run."""

import math
import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from threading import Event

from hand_pose_ros.errors import InputError
from hand_pose_ros.networks.checkpoints import require_identity
from training.batches import batches
from training.learner import Learner
from training.monitor import Monitor
from training.processes import Process
from training.runs import RunFolder, Standing
from training.task import Task

_SECONDS_BETWEEN_SAVES = 60.0
_MAX_FAILED_STEPS = 20


class Trainer:
    """`weights` replace the task's first weights; a resumed run has its own."""

    def __init__(
        self, task: Task, folder: Path, process: Process, *, weights: Path | None = None
    ) -> None:
        self._task, self._process = task, process
        self.folder = RunFolder(folder, task, processes=process.count)
        if weights:
            require_identity(weights, task.identity)
        self.learner = Learner(task, process, weights=weights)
        self.standing = Standing()
        self._saved_at = time.monotonic()
        if state := process.from_leader(self.folder.read_state() if process.leads else None):
            self.standing, learner_state = state
            self.learner.load_state_dict(learner_state)

    @property
    def finished(self) -> bool:
        return self.standing.progress(self._task.recipe) >= 1

    def run(self, *, workers: int = 0, pause_after: float = math.inf) -> None:
        """Train to the end, or until a signal or `pause_after` seconds, and save the state."""
        if self.finished:
            return
        with ExitStack() as stack:
            stop = stack.enter_context(_stop_on_signal())
            steps = self._steps(workers, stop, deadline=time.monotonic() + pause_after)
            if not self._process.leads:
                for _ in steps:
                    pass
                return
            monitor = Monitor(self.folder.path, self._task.recipe, self.standing)
            stack.enter_context(closing(monitor))
            if not self.standing.best:
                # The first weights compete too, so fine-tuning never hands back worse ones.
                self._save()
                self._validate(monitor)
            for terms in steps:
                if terms:
                    monitor.step(self.standing, terms)
                if self.finished or self.standing.step % self._task.recipe.validate_every == 0:
                    self._validate(monitor)
                elif time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES:
                    self._save()
            self._save()

    def _steps(
        self, workers: int, stop: Event, *, deadline: float
    ) -> Iterator[dict[str, float] | None]:
        """Takes each step and yields its loss. All processes go by the leader's clock."""
        standing, recipe = self.standing, self._task.recipe
        origin, failures = time.monotonic() - standing.seconds, 0
        asked = time.monotonic()
        for batch in batches(self._task, self._process, first_step=standing.step, workers=workers):
            received = time.monotonic()
            progress = standing.progress(recipe, ahead=0.5)
            terms = self.learner.learn(batch, step=standing.step, progress=progress)
            failures = 0 if terms else failures + 1
            if failures == _MAX_FAILED_STEPS:
                raise InputError(
                    f"the gradient was not finite for {failures} steps up to step {standing.step}; "
                    "check the labels, or lower learning_rate"
                )
            now = time.monotonic()
            standing.step += 1
            standing.data_seconds += received - asked
            standing.network_seconds += now - received
            standing.seconds, pause = self._process.from_leader(
                (now - origin, stop.is_set() or now >= deadline)
            )
            yield terms
            if pause or self.finished:
                return
            asked = time.monotonic()

    def _validate(self, monitor: Monitor) -> None:
        figures, standing = self.learner.validate(), self.standing
        monitor.validation(standing, figures)
        figures["step"] = standing.step
        self.folder.write_weights(self.learner.model, self.folder.last_weights, figures)
        criterion = self._task.criterion
        if figures[criterion] < standing.best.get(criterion, math.inf):
            standing.best = figures
            self.folder.write_weights(self.learner.model, self.folder.best_weights, figures)
        self._save()

    def _save(self) -> None:
        self.folder.write_state(self.standing, self.learner.state_dict())
        self._saved_at = time.monotonic()


@contextmanager
def _stop_on_signal() -> Iterator[Event]:
    """Ctrl-C or a scheduler's SIGTERM lets the step finish, so that the state can be saved."""
    stop = Event()
    numbers = (signal.SIGINT, signal.SIGTERM)
    handlers = {number: signal.signal(number, lambda *_: stop.set()) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
