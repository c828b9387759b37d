import numpy as np
import torch

from hand_pose_ros.networks.bi_pose_ren.regions import CROP_SIZE, cut_regions
from training.stereo.regions import batch_regions


def test_training_cuts_the_regions_that_tracking_cuts():
    rng = np.random.default_rng(0)
    crops = rng.integers(256, size=(3, 2, CROP_SIZE, CROP_SIZE), dtype=np.uint8)
    low, high = (20, 20, -6), (CROP_SIZE - 20, CROP_SIZE - 20, 6)
    guides = rng.uniform(low, high, (3, 21, 3)).astype(np.float32)

    regions, centred = batch_regions(torch.from_numpy(crops), torch.from_numpy(guides))

    expected_regions, expected_centred = zip(*map(cut_regions, crops, guides), strict=True)
    np.testing.assert_allclose(regions, np.array(expected_regions), atol=1e-3)
    np.testing.assert_allclose(centred, np.array(expected_centred), atol=1e-4)
