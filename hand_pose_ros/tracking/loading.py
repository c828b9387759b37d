"""Builds the steps that run a network, from the shipped weights or the user's."""

from dataclasses import dataclass

from hand_pose_ros.networks import Network, load_network
from hand_pose_ros.networks.checkpoints import read_identity
from hand_pose_ros.networks.four_ch_net.paper_poses import INPUT_SIZES
from hand_pose_ros.networks.loc_seg.inputs import PAPER_SIZES
from hand_pose_ros.networks.registry import find_checkpoints
from hand_pose_ros.tracking.estimate import Estimator, FastEstimator
from hand_pose_ros.tracking.find import FastFinder, Finder, PaperFinder
from hand_pose_ros.tracking.paper import PaperRefiner
from hand_pose_ros.tracking.paper_estimate import PaperEstimator
from hand_pose_ros.tracking.refine import FastRefiner, Refiner
from hand_pose_ros.tracking.settings import TrackerSettings


@dataclass(frozen=True, kw_only=True)
class Steps:
    find: Finder
    estimate: Estimator
    refine: Refiner | None


def load_steps(settings: TrackerSettings, *, stereo: bool) -> Steps:
    """Small networks gain little from a second thread, so two run at once on half of them each."""
    half = settings.model_copy(update={"threads": max(settings.threads // 2, 1)})
    return Steps(
        find=load_finder(half),
        estimate=load_estimator(settings, eyes=2 if stereo else 1),
        refine=load_refiner(half) if stereo else None,
    )


def load_finder(settings: TrackerSettings) -> Finder:
    network, configuration = _load("loc_seg", settings)
    size = PAPER_SIZES.get(configuration)
    return PaperFinder(network, size) if size else FastFinder(network)


def load_estimator(settings: TrackerSettings, *, eyes: int = 1) -> Estimator:
    network, configuration = _load("four_ch_net", settings, batch=eyes)
    if size := INPUT_SIZES.get(configuration):
        shipped = load_estimator(settings.model_copy(update={"weights": ""}), eyes=eyes)
        return PaperEstimator(network, size, other=shipped)
    return FastEstimator(network)


def load_refiner(settings: TrackerSettings) -> Refiner:
    network, configuration = _load("bi_pose_ren", settings)
    return FastRefiner(network) if configuration == "fast" else PaperRefiner(network)


def _load(name: str, settings: TrackerSettings, *, batch: int = 1) -> tuple[Network, str]:
    """The network, and its configuration."""
    weights = find_checkpoints(settings.weights).get(name)
    network = load_network(
        name, batch=batch, device=settings.device, threads=settings.threads, weights=weights
    )
    return network, read_identity(weights).configuration if weights else "fast"
