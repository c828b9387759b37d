"""Whether the refiner helps on real hands: held-out photos, warped into pairs of known disparity.

python -m benchmarks.real_pairs [--photos N] [tracker options]
"""

import argparse

import cv2
import numpy as np
from numpy.random import Generator

from hand_pose_ros.cli.options import add_options, settings_from
from hand_pose_ros.geometry import Camera, DepthSource, Rig
from hand_pose_ros.geometry.arrays import Array, Image, homogeneous, norm
from hand_pose_ros.geometry.skeleton import TIPS, TYPICAL_HAND_LENGTH
from hand_pose_ros.tracking import HandTracker, TrackerSettings
from training.photos import Photo, load_photos
from training.stereo.warps import labelled_points, warp_to_stereo

_DISTANCE = 0.5
_MARGIN = 60


def stereo_scene(photo: Photo, rng: Generator) -> tuple[Rig, list[Image], Array]:
    """A rig, its images and the joints. Only their depth is exact; the rest is model-labelled."""
    image = cv2.copyMakeBorder(photo.image(), *(_MARGIN,) * 4, cv2.BORDER_REPLICATE)
    points = labelled_points(photo) + np.array([_MARGIN, _MARGIN, 0])
    size, parallax = len(image), rng.uniform(0.08, 0.2)
    focal, centre = photo.length * _DISTANCE / TYPICAL_HAND_LENGTH, (size - 1) / 2
    # The hand is not at the distance that its size suggests, so only disparity can place it.
    depths = _DISTANCE * rng.uniform(0.9, 1.1) * (1 + points[:, 2] / focal)
    baseline, shift = parallax * _DISTANCE, focal * parallax
    coordinates = np.c_[points[:, :2], focal * baseline / depths - shift]
    images = warp_to_stereo(image, coordinates, length=photo.length, parallax=parallax, rng=rng)

    left, right = (
        Camera(width=size, height=size, fx=focal, fy=focal, cx=centre + offset, cy=centre)
        for offset in (-shift / 2, shift / 2)
    )
    origin = np.array([baseline, 0, 0])
    rig = Rig.stereo(left, right, right_origin=origin, left_from_right=np.eye(3))
    return rig, images, homogeneous((points[:, :2] - centre) / focal) * depths[:, None] + origin / 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=500, help="hands to compare on")
    add_options(parser, TrackerSettings, "the tracker")
    arguments = parser.parse_args()
    settings = settings_from(arguments, TrackerSettings)
    tracker = HandTracker(Rig.assumed(640, 480), settings)
    rng, photos = np.random.default_rng(0), load_photos("held_out")

    errors, refined, tried = [], [], 0
    for index in rng.permutation(len(photos)):
        rig, images, joints = stereo_scene(photos[index], rng)
        tried, hands = tried + 1, []
        for refine in (False, True):
            tracker.settings = settings.model_copy(update={"refine": refine})
            tracker.reset(rig)
            found = [h for h in tracker.update(images, 0.0) if h.depth_source is DepthSource.STEREO]
            hands += sorted(found, key=lambda hand: norm(hand.joints - joints).mean())[:1]
        # A photo may show a second hand, which has no label and was warped as background.
        if len(hands) == 2 and norm((hands[0].joints - joints)[:, :2]).mean() < 0.04:
            errors.append([(hand.joints - joints)[TIPS] * 1e3 for hand in hands])
            refined.append(hands[1].refined)
        if len(errors) == arguments.photos:
            break

    print(f"{len(errors)} hands found in stereo in {tried} pairs")
    print(f"the refiner was bypassed for {1 - np.mean(refined):.1%}")
    by_method = np.swapaxes(errors, 0, 1)
    for name, offsets in zip(("without the refiner", "with the refiner"), by_method, strict=True):
        print(
            f"{name}: fingertips {norm(offsets).mean():.1f} mm, "
            f"in depth {np.abs(offsets[..., 2]).mean():.1f} mm, "
            f"sideways from the teacher's {norm(offsets[..., :2]).mean():.1f} mm"
        )
    plain, better = norm(by_method).mean(axis=-1)
    print(f"better with the refiner: {np.mean(better < plain):.0%} of the hands")


if __name__ == "__main__":
    main()
