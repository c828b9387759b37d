import cv2
import numpy as np

from hand_pose_ros.geometry import Rig
from hand_pose_ros.networks.checkpoints import Identity, save_weights
from hand_pose_ros.networks.loc_seg.paper import PaperLocSeg
from hand_pose_ros.tracking import TrackerSettings
from hand_pose_ros.tracking.find import PaperFinder
from hand_pose_ros.tracking.loading import load_finder

EYE = Rig.assumed(640, 480).eyes[0]


def test_a_paper_mask_gives_a_crop_that_holds_its_region():
    image = np.zeros((480, 640, 3), np.uint8)
    image[100:220, 400:480] = 255

    def bright_is_hand(pictures):
        hand = np.where(pictures[..., 0] > 200, 5.0, -5.0)
        return (np.stack([-hand, hand], axis=1),)

    [crop] = PaperFinder(bright_is_hand, (128, 128))(EYE, image)
    left, top, width, height = cv2.boundingRect(crop.sample(image)[..., 0])
    middle = np.array([left + width / 2, top + height / 2])
    np.testing.assert_allclose(middle / crop.size, 0.5, atol=0.04)
    assert 0.55 < height / crop.size < 0.8


def test_a_paper_checkpoint_takes_the_place_of_the_shipped_one(tmp_path):
    weights = tmp_path / "paper.safetensors"
    save_weights(PaperLocSeg("paper_narrow"), weights, Identity("loc_seg", "paper_narrow"))
    find = load_finder(TrackerSettings(weights=str(weights), threads=1))
    assert isinstance(find, PaperFinder)
    assert all(crop.eye is EYE for crop in find(EYE, np.zeros((480, 640), np.uint8)))
