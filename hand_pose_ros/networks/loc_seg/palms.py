"""The palms in the outputs of the `fast` LocSeg."""

from hand_pose_ros.geometry.arrays import Array
from hand_pose_ros.networks.loc_seg.inputs import FAST_SIZE
from hand_pose_ros.networks.palm_detector import Palm, anchor_centres, decode_palms

ANCHORS = anchor_centres(*FAST_SIZE)
_MIN_SCORE = 0.4


def likely_palms(offsets: Array, logits: Array) -> list[Palm]:
    return decode_palms(offsets, logits, min_score=_MIN_SCORE, anchors=ANCHORS)
