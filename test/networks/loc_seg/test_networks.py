import numpy as np
import pytest
import torch

from hand_pose_ros.networks.loc_seg.fast import FastLocSeg
from hand_pose_ros.networks.loc_seg.inputs import fitting, warped
from hand_pose_ros.networks.loc_seg.palms import ANCHORS
from hand_pose_ros.networks.loc_seg.regions import hand_regions
from training.pretrained.models import pretrained_model


@pytest.mark.usefixtures("pretrained")
def test_an_untrained_head_leaves_the_detectors_answer_alone():
    torch.manual_seed(0)
    model = FastLocSeg().eval()
    detector = pretrained_model("palm_detection_lite").load()
    model.trunk.load_state_dict(detector.state_dict())
    image = model.example_inputs(1)[0].random_(256)
    offsets, logits, _ = model(image)
    assert logits.shape == (1, len(ANCHORS))
    torch.testing.assert_close((offsets, logits), detector(image))


def test_an_image_is_fitted_by_equation_12():
    image = np.full((100, 200), 255, np.uint8)
    fitted = warped(image, fitting(image, (320, 320), centred=False), (320, 320), fill=128)
    assert (fitted[1:159, 1:-1] == 255).all()
    assert (fitted[161:] == 128).all()


def test_regions_come_surest_first_and_specks_are_dropped():
    scores = np.zeros((2, 100, 100))
    scores[1, 10:50, 10:30], scores[1, 70:81, 60:71], scores[1, 0, 99] = 1, 2, 3
    regions = [(*region.centre, region.side) for region in hand_regions(scores)]
    assert regions == [(65, 75, 11), (19.5, 29.5, 40)]
