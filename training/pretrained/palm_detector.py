"""Finds palms with MediaPipe's pretrained detector."""

from hand_pose_ros.geometry.arrays import Image
from hand_pose_ros.networks.loading import start_model
from hand_pose_ros.networks.loc_seg.palms import Palm, anchor_centres, decode_palms
from training.pretrained.models import pretrained_model


class PalmDetector:
    SIZE = 192
    ANCHORS = anchor_centres(SIZE, SIZE)

    def __init__(self, *, threads: int = 2) -> None:
        self._network = start_model(pretrained_model("palm_detection_full"), threads=threads)

    def __call__(self, image: Image) -> list[Palm]:
        """The palms in a BGR image `SIZE` pixels square, best first."""
        (offsets,), (logits,) = self._network(image[None])
        return decode_palms(offsets, logits, min_score=0.5, anchors=self.ANCHORS)
