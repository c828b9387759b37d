from hand_pose_ros.nodes.status import Fault, Level, Result, Status
from hand_pose_ros.tracking.health import Health

GOOD = Health(ok=True, message="agrees", row_error_px=0.25, hand_length=0.18)


def result(time, health=GOOD):
    return Result(
        time=time, tracking=0.01, latency=0.012, age=0.03, skew=-0.004, hands=1, health=health
    )


def test_silence_is_noticed_in_time_to_be_reported_within_three_seconds():
    status = Status(100.0)
    assert not status.is_silent(101.0)
    assert status.is_silent(102.5)


def test_the_figures_are_those_of_the_last_moments():
    status = Status(0.0)
    for index in range(301):
        status.record(result(index / 30))
    figures = status.figures(10.0)
    assert (figures["rate_hz"], figures["published_frames"]) == ("30.0", "301")
    assert (figures["latency_ms"], figures["left_right_skew_ms"]) == ("12.0", "4.0")
    assert figures["tracking_ms"] == "10.00"
    assert status.figures(20.0)["rate_hz"] == "0.0"
    assert "latency_ms" not in status.figures(20.0)


def test_trouble_is_told_while_it_lasts():
    status = Status(0.0)
    status.refuse(Fault(1.0, Level.WARN, "an empty image"))
    assert status.trouble(1.5) == (Level.WARN, "an empty image")
    status.record(result(5.0))
    assert status.trouble(5.0) is None
    status.record(result(5.1, Health(ok=False, message="swapped")))
    assert status.trouble(5.1) == (Level.ERROR, "no stereo depth: swapped")
