"""The pretrained networks as models that the package's engines can run."""

from typing import TYPE_CHECKING

from hand_pose_ros.networks.registry import Architecture, Model
from training.pretrained.files import pretrained_path

if TYPE_CHECKING:
    from torch import nn

ARCHITECTURES = {
    f"{stem}_{size}": Architecture(factory=f"hand_pose_ros.networks.{factory}", arguments=(size,))
    for stem, factory in [
        ("palm_detection", "palm_net:PalmNet"),
        ("hand_landmark", "landmark_net:LandmarkNet"),
    ]
    for size in ("full", "lite")
}


class _TfliteModel(Model):
    def load(self) -> "nn.Module":
        from training.pretrained.tflite_weights import load_tflite_weights

        module = self.architecture.build()
        load_tflite_weights(module, self.weights)
        return module.eval()


def pretrained_model(name: str) -> Model:
    return _TfliteModel(name, ARCHITECTURES[name], pretrained_path(name))
