"""Pieces that the baselines' reports share."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from training.task import Recipe


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def changes_to(recipe: Recipe) -> str:
    """A sentence on where a recipe differs from its defaults, paths aside."""
    paths = {name for name, value in recipe if isinstance(value, Path)}
    changes = recipe.model_dump(mode="json", exclude_defaults=True, exclude=paths)
    changed = ", ".join(f"{name}={value}" for name, value in changes.items())
    return f"Changes to the paper's recipe: {changed or 'none'}."
