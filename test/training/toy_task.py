"""A task that learns in seconds: find a bright spot, on an image whose pixels are millimetres."""

import os
import signal

import numpy as np
import torch
from torch import nn

from hand_pose_ros.networks.checkpoints import Identity
from training.task import Recipe, Task


class SpotRecipe(Recipe):
    steps: int = 60
    batch_size: int = 16
    learning_rate: float = 0.02
    validate_every: int = 20
    bad_labels: float = 0.0


class SpotTask(Task[SpotRecipe]):
    identity = Identity("spot", "toy")
    recipe_type = SpotRecipe
    batches_made = 0

    def build_model(self):
        # Batch norm and dropout hold the kinds of state that a careless resume would lose.
        layers = [nn.Conv2d(1, 4, 3, stride=2), nn.BatchNorm2d(4), nn.ReLU(), nn.Dropout(0.05)]
        return nn.Sequential(*layers, nn.Flatten(), nn.Linear(36, 2))

    def make_batch(self, rng):
        self.batches_made += 1
        if str(self.batches_made) == os.environ.get("SIGNAL_AT_BATCH"):
            signal.raise_signal(signal.Signals[os.environ["SIGNAL"]])
        batch = spots(rng, self.recipe.batch_size)
        if rng.random() < self.recipe.bad_labels:
            batch["places"][0] = np.nan
        return batch

    def loss(self, model, batch):
        return {"place": (model(batch["images"]) - batch["places"]).square().mean()}

    def validate(self, model, device):
        batch = spots(np.random.default_rng(99), 64)
        found = model(torch.tensor(batch["images"], device=device)).cpu().numpy()
        return {"error_mm": np.linalg.norm(found - batch["places"], axis=1).mean()}


def spots(rng, count):
    places = rng.uniform(-2.5, 2.5, (count, 2)).astype(np.float32)
    offsets = np.indices((7, 7), dtype=np.float32) - 3 - places[..., None, None]
    return {"images": np.exp(-(offsets**2).sum(axis=1, keepdims=True) / 4), "places": places}
