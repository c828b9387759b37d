"""Builds the steps that run a network, from the shipped weights or the user's."""

from hand_pose_ros.networks import Network, load_network
from hand_pose_ros.networks.checkpoints import read_identity
from hand_pose_ros.networks.registry import find_checkpoints
from hand_pose_ros.tracking.estimate import Estimator, FastEstimator
from hand_pose_ros.tracking.paper import PaperRefiner
from hand_pose_ros.tracking.refine import FastRefiner, Refiner
from hand_pose_ros.tracking.settings import TrackerSettings


def load_estimator(settings: TrackerSettings) -> Estimator:
    network, _ = _load("four_ch_net", settings, batch=2)
    return FastEstimator(network)


def load_refiner(settings: TrackerSettings) -> Refiner:
    network, is_paper = _load("bi_pose_ren", settings)
    return PaperRefiner(network) if is_paper else FastRefiner(network)


def _load(name: str, settings: TrackerSettings, *, batch: int = 1) -> tuple[Network, bool]:
    """The network, and whether it is in its paper's configuration."""
    weights = find_checkpoints(settings.weights).get(name)
    network = load_network(
        name, batch=batch, device=settings.device, threads=settings.threads, weights=weights
    )
    return network, weights is not None and read_identity(weights).is_paper
