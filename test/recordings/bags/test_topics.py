import pytest

from hand_pose_ros.errors import InputError
from hand_pose_ros.recordings import ReadOptions
from hand_pose_ros.recordings.bags.parts import Topic
from hand_pose_ros.recordings.bags.topics import camera_topics

PAIR = ("/cam/left/image_raw", "/cam/right/image_raw")
COLOUR = "/cam/color/image_raw"


def find(*names, empty=(), **options):
    def topic(name):
        kind = "CameraInfo" if name.endswith("camera_info") else "Image"
        return Topic(f"sensor_msgs/msg/{kind}", 0 if name in empty else 5, "cdr")

    return camera_topics({name: topic(name) for name in names}, ReadOptions(**options))


@pytest.mark.parametrize(
    "others",
    [
        [f"{name}/compressed" for name in PAIR],
        ["/cam/depth/image_rect_raw", "/cam/aligned_depth_to_color/image_raw"],
        ["/hands/overlay", "/hands/mask"],
    ],
)
def test_copies_depth_and_the_trackers_own_images_are_not_cameras(others):
    assert find(*others, *PAIR) == PAIR


def test_several_cameras_are_listed_with_the_options_that_pick_each():
    with pytest.raises(InputError) as error:
        find(*PAIR, COLOUR)
    assert f"  --left-topic {COLOUR}\n" in str(error.value)
    assert f"  --left-topic {PAIR[0]} --right-topic {PAIR[1]}" in str(error.value)


def test_either_eyes_name_picks_its_pair_and_mono_its_left_eye():
    assert find(*PAIR, COLOUR, left_topic="cam/left/image_raw") == PAIR
    assert find(*PAIR, COLOUR, right_topic=PAIR[1]) == PAIR
    assert find(*PAIR, COLOUR, left_topic=COLOUR) == (COLOUR,)
    assert find(*PAIR, mono=True) == PAIR[:1]


def test_the_cameras_on_two_arms_are_not_taken_for_a_pair():
    with pytest.raises(InputError, match="several cameras"):
        find("/left_arm/camera/image_raw", "/right_arm/camera/image_raw")
    arms = [f"/{arm}_arm/{eye}/image" for arm in ("left", "right") for eye in ("left", "right")]
    assert find(*arms, left_topic=arms[0]) == tuple(arms[:2])


def test_a_right_eye_that_was_not_recorded_is_not_passed_over():
    with pytest.raises(InputError, match=f"none on {PAIR[1]}.*--mono"):
        find(*PAIR, empty=[PAIR[1]])
    with pytest.raises(InputError, match=f"none on {PAIR[1]}"):
        find(PAIR[0], "/cam/right/camera_info")


def test_a_missing_topic_is_named_beside_those_that_are_there():
    with pytest.raises(InputError, match=f"no topic /typo; its images: {PAIR[0]}, {PAIR[1]}"):
        find(*PAIR, left_topic="/typo")
    with pytest.raises(InputError, match="no images; its topics: /camera_info"):
        find("/camera_info")
