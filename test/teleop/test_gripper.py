import numpy as np
import pytest
from teleop_support import TICK, Bench, make_hand

OPEN, HALF, CLOSED = 0.1, 0.055, 0.02
GRIPPER = {"gripper_open": (0.04, -0.04), "gripper_closed": (0.0, 0.0)}


def pinch(bench, distance, seconds=0.8, **changes):
    """The gripper's commands while the pinch is held."""
    bench.hands = [make_hand(pinch=distance, **changes)]
    return [each.gripper for each in bench.run(seconds) if each.gripper is not None]


def engaged_with(distance, measured=None):
    bench = Bench(**GRIPPER, gripper_joint="" if measured is None else "finger")
    bench.hands, bench.joints = [make_hand(pinch=distance)], {"finger": measured or 0.0}
    return bench.engage()


def test_it_is_silent_without_positions():
    assert pinch(Bench().engage(), CLOSED) == []


def test_it_follows_the_pinch_between_its_positions_at_a_limited_speed():
    bench = engaged_with(CLOSED)
    sent = pinch(bench, 0.0) + pinch(bench, 0.2)
    assert sent[0] == pytest.approx((0, 0))
    assert sent[-1] == pytest.approx((0.04, -0.04))
    assert np.abs(np.diff(sent, axis=0)).max() == pytest.approx(2.0 * 0.04 * TICK)
    assert pinch(bench, HALF)[-1] == pytest.approx((0.02, -0.02))


def test_engaging_with_an_open_hand_does_not_drop_what_it_holds():
    bench = engaged_with(CLOSED)
    pinch(bench, CLOSED)
    bench.deadman = False
    assert pinch(bench, OPEN) == []
    assert pinch(bench.engage(), OPEN) == []
    assert "close your fingers" in bench.last.reason
    assert pinch(bench, CLOSED)[-1] == pytest.approx((0, 0))


def test_a_pinch_that_passes_the_opening_between_frames_takes_it_over():
    bench = engaged_with(CLOSED)
    pinch(bench, HALF)
    bench.deadman = False
    pinch(bench, OPEN)
    assert pinch(bench.engage(), OPEN) == []
    assert pinch(bench, CLOSED)[0] == pytest.approx((0.02, -0.02), abs=1e-3)


@pytest.mark.parametrize("measured", [None, 0.02, float("nan")])
def test_a_gripper_that_may_be_holding_something_counts_as_closed(measured):
    bench = engaged_with(OPEN, measured)
    assert pinch(bench, OPEN) + pinch(bench, HALF) == []
    assert pinch(bench, CLOSED)[0] == pytest.approx((0, 0))


def test_a_gripper_that_is_measured_open_starts_from_open():
    assert pinch(engaged_with(OPEN, 0.04), OPEN)[0] == pytest.approx((0.04, -0.04))


def test_an_old_measurement_does_not_count():
    bench = Bench(**GRIPPER, gripper_joint="finger")
    bench.teleop.on_joints({"finger": 0.04}, bench.now)
    bench.run(0.5)
    assert pinch(bench.engage(), OPEN) == []


def test_one_frame_of_an_open_pinch_does_not_open_it():
    bench = engaged_with(CLOSED)
    assert not np.any(pinch(bench, OPEN, 0.03) + pinch(bench, CLOSED))


def test_it_holds_while_the_fingertips_are_not_estimated():
    bench = engaged_with(CLOSED)
    sigma = np.where(np.arange(21) == 4, np.inf, 0.01)
    assert not np.any(pinch(bench, OPEN, sigma=sigma))
    assert "not seen well" in bench.last.reason
    assert pinch(bench, OPEN) == []
