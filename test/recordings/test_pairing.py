import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hand_pose_ros.recordings.pairing import QUEUE_LENGTH, Pairer

MS = 1_000_000


def stamps(rate, *, start_ms=0.0, seconds=2.0, jitter_ms=0.0):
    times = np.arange(0, seconds * 1000, 1000 / rate) + start_ms
    times += np.random.default_rng(abs(round(start_ms))).uniform(0, jitter_ms, len(times))
    return [round(time * MS) for time in times]


def pair_up(arrivals, slop=0.02):
    pairer = Pairer(slop=slop)
    return [pair for eye, stamp in arrivals if (pair := pairer.add(eye, stamp, stamp))]


def in_time(left, right, right_delay_ms=0):
    arrivals = [(0, stamp) for stamp in left] + [(1, stamp) for stamp in right]
    return sorted(arrivals, key=lambda arrival: arrival[1] + arrival[0] * right_delay_ms * MS)


def in_turn(left, right):
    return [arrival for a, b in zip(left, right, strict=True) for arrival in ((0, a), (1, b))]


def test_a_pair_is_given_as_soon_as_its_second_image_comes():
    pairer = Pairer(slop=0.02)
    for stamp in stamps(30):
        assert pairer.add(1, stamp + 5 * MS, "right") is None
        assert pairer.add(0, stamp, "left") == ("left", "right")
    assert pairer.unpaired == 0


def test_a_lost_image_of_fast_synchronised_cameras_is_not_replaced_by_its_neighbour():
    left = stamps(90)
    right = [stamp for index, stamp in enumerate(left) if index % 7 != 5]
    assert pair_up(in_time(left, right)) == [(stamp, stamp) for stamp in right]


@pytest.mark.parametrize(("fast", "slow"), [(30, 15), (30, 25), (60, 30), (30, 7), (30, 29.5)])
@pytest.mark.parametrize("offset_ms", [0, 4, 11, 16])
def test_cameras_at_different_rates_pair_by_the_nearest_stamps(fast, slow, offset_ms):
    left, right = stamps(fast, seconds=2.2), stamps(slow, start_ms=100 + offset_ms)
    pairs = pair_up(in_time(left, right))
    assert len(pairs) >= len(right) - 1
    for a, b in pairs[1:]:
        assert abs(a - b) <= min(abs(other - b) for other in left) + 0.06 * 1000 * MS / fast


def test_cameras_half_a_period_apart_pair_despite_jitter():
    left, right = stamps(30, jitter_ms=1), stamps(30, start_ms=1000 / 60, jitter_ms=1)
    assert len(pair_up(in_time(left, right))) >= len(left) - 2


def test_stamps_further_apart_than_the_slop_never_pair_and_memory_stays_bounded():
    pairer = Pairer(slop=0.0)
    left = stamps(30)
    arrivals = in_time(left, [stamp + 1 for stamp in left])
    assert not any(pairer.add(eye, stamp, stamp) for eye, stamp in arrivals)
    assert pairer.nearest_skew_ns() == 1
    assert pairer.unpaired == len(arrivals) - 2 * QUEUE_LENGTH


@pytest.mark.parametrize("restart_ms", [0, 1900, -5000, 10**12])
def test_no_pair_is_lost_when_time_jumps(restart_ms):
    times = stamps(30) + stamps(30, start_ms=restart_ms)
    assert pair_up(in_turn(times, times)) == list(zip(times, times, strict=True))


def test_one_wild_stamp_costs_one_pair():
    left = stamps(30)
    for wild in (0, 10**18):
        assert len(pair_up(in_turn(left, [*left[:20], wild, *left[21:]]))) == len(left) - 1


def test_images_from_before_a_restart_do_not_pair_with_those_after():
    pairer = Pairer(slop=0.02)
    for stamp in stamps(30, seconds=0.5):
        pairer.add(0, stamp, "old")
    for stamp in stamps(30):
        assert (pairer.add(0, stamp, "new") or pairer.add(1, stamp, "right")) == ("new", "right")


def test_unstamped_images_pair_in_order_of_arrival():
    assert len(pair_up(in_turn([0] * 10, [0] * 10))) == 10


@given(
    st.floats(5, 60), st.floats(5, 60), st.integers(0, 50), st.integers(-300, 300), st.integers()
)
def test_the_pairs_do_not_depend_on_which_eye_arrives_first(
    left_rate, right_rate, offset, delay, seed
):
    chance = random.Random(seed)
    left, right = (
        [stamp for stamp in stamps(rate, start_ms=start, jitter_ms=3) if chance.random() > 0.1]
        for rate, start in ((left_rate, 0), (right_rate, offset))
    )
    pairs = pair_up(in_time(left, right))
    assert pair_up(in_time(left, right, delay)) == pairs
    for eye in zip(*pairs, strict=True):
        assert list(eye) == sorted(set(eye))
