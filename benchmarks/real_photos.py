"""The whole tracker on real photos that nothing was trained on, beside the peer.

python -m benchmarks.real_photos [--count N] [--clones FOLDER] [--no-hands FOLDER] [tracker options]
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from benchmarks.peer import run_peer
from hand_pose_ros.cli.options import add_options, settings_from
from hand_pose_ros.errors import InputError
from hand_pose_ros.geometry import Hand, Rig
from hand_pose_ros.geometry.arrays import Array, Image, homogeneous, norm
from hand_pose_ros.networks.four_ch_net.framing import as_colour
from hand_pose_ros.recordings import ReadOptions
from hand_pose_ros.recordings.photos import PhotoReader
from hand_pose_ros.recordings.pose_files import read_poses
from hand_pose_ros.tracking import HandTracker, TrackerSettings
from training.photos.repositories import list_photos, open_repository, read_photos
from training.photos.sources import SOURCES
from training.photos.store import decode_jpeg
from training.pictures.looks import LOOKS

_TURN_DEGREES = 30
_SAME_HAND = 0.3
"""The joints' mean distance, in hand sizes, within which two finds are of one hand."""


def held_out_photos(count: int, clones: Path | None) -> list[Image]:
    """Evenly spaced, whether or not a teacher could label them. Each shows a hand or two."""
    source = next(source for source in SOURCES if source.use == "held_out")
    with open_repository(source, clones=clones) as repository:
        listed = list(list_photos(source, repository).items())
        chosen = dict(listed[row] for row in np.linspace(0, len(listed) - 1, count, dtype=int))
        return [decode_jpeg(jpeg) for _, jpeg in read_photos(repository, chosen)]


def hands_in(tracker: HandTracker, image: Image) -> list[Hand]:
    tracker.reset(Rig.assumed(*image.shape[1::-1]))
    return tracker.update([image], 0.0)


def peer_finds(images: Sequence[Image]) -> int:
    """In how many of the images."""
    with TemporaryDirectory() as scratch:
        folder, out = Path(scratch, "left"), Path(scratch, "poses.jsonl")
        folder.mkdir()
        for number, image in enumerate(images):
            cv2.imwrite(str(folder / f"{number}.bmp"), image)
        run_peer(folder.parent, out, ReadOptions(photos=True))
        return sum(bool(frame.hands) for frame in read_poses(out))


def found_again(
    tracker: HandTracker, image: Image, hands: Sequence[Hand], affine: Array
) -> list[tuple[float, bool]]:
    """For each hand that a moved image still gives: the joints' drift, and if its side is kept."""
    moved = cv2.warpAffine(image, affine, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    others, pairs = hands_in(tracker, moved) if hands else [], []
    for hand in hands:
        expected, size = homogeneous(hand.pixels) @ affine.T, np.ptp(hand.pixels, axis=0).max()
        drifts = [float(norm(other.pixels - expected).mean() / size) for other in others]
        if drifts and min(drifts) < _SAME_HAND:
            pairs.append((min(drifts), others[np.argmin(drifts)].side is hand.side))
    return pairs


def report_finds(
    tracker: HandTracker, name: str, images: Sequence[Image], *, with_peer: bool
) -> list[list[Hand]]:
    found = [hands_in(tracker, image) for image in images]
    ours = sum(map(bool, found))
    line = f"{name}: a hand in {ours} of {len(images)} ({ours / len(images):.1%})"
    line += f", {sum(map(len, found))} hands in all"
    if with_peer:
        peer = peer_finds(images)
        line += f"; the peer in {peer} ({peer / len(images):.1%})"
    print(line, flush=True)
    return found


def report_consistency(
    tracker: HandTracker, photos: Sequence[Image], found: Sequence[Sequence[Hand]]
) -> None:
    mirrored, turned = [], []
    for number, (image, hands) in enumerate(zip(photos, found, strict=True)):
        last = np.array(image.shape[1::-1]) - 1.0
        mirror = np.array([[-1, 0, last[0]], [0, 1, 0]])
        turn = cv2.getRotationMatrix2D((last / 2).tolist(), _TURN_DEGREES * (-1) ** number, 1)
        mirrored += found_again(tracker, image, hands, mirror)
        turned += found_again(tracker, image, hands, turn)
    total = sum(map(len, found))
    # A mirror must change the side, and a turn must keep it.
    for name, pairs, kept_is_wrong in [("mirrored", mirrored, True), ("turned", turned, False)]:
        line = f"{name}: {len(pairs)} of {total} hands found again"
        if pairs:
            drifts, kept = np.array(pairs).T
            line += f", side flips {np.mean(kept == kept_is_wrong):.1%}"
            line += f", joints drift by {np.median(drifts):.1%} of the hand's size (median)"
        print(line, flush=True)


def run(arguments: argparse.Namespace) -> None:
    if arguments.count < 1:
        raise InputError(f"--count must be 1 or more, got {arguments.count}")
    folder, with_peer = arguments.no_hands, arguments.peer
    empty = [as_colour(image) for _, image in PhotoReader(folder)] if folder else []
    photos = held_out_photos(arguments.count, arguments.clones)
    tracker = HandTracker(Rig.assumed(640, 480), settings_from(arguments, TrackerSettings))
    found = {
        name: report_finds(tracker, name, [*map(look, photos)], with_peer=with_peer)
        for name, look in LOOKS.items()
    }
    report_consistency(tracker, photos, found["plain"])
    for name in ("plain", "grey") if empty else ():
        images = [*map(LOOKS[name], empty)]
        report_finds(tracker, f"without hands, {name}", images, with_peer=with_peer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--count", type=int, default=150, help="held-out photos to use")
    add("--clones", type=Path, metavar="FOLDER", help="read them from a git clone under it")
    add("--no-hands", type=Path, metavar="FOLDER", help="photos in which no hand should be found")
    add("--peer", action=argparse.BooleanOptionalAction, default=True, help="run the peer too")
    add_options(parser, TrackerSettings, "the tracker")
    try:
        run(parser.parse_args())
    except InputError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
