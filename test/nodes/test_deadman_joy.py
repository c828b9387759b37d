from ros_support import NodeProcess, Probe
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool


def test_the_heartbeat_follows_the_button_and_a_dropout_is_not_a_new_press():
    with NodeProcess("joy_deadman", parameters={"button": 1}) as node, Probe() as probe:
        beats = probe.collect(Bool, "teleop/deadman")
        joy = probe.node.create_publisher(Joy, "joy", 1)

        def until(condition, buttons):
            beats.clear()
            probe.wait_for(condition, each=lambda: buttons and joy.publish(Joy(buttons=buttons)))

        def says(down):
            return lambda: beats and beats[-1].data == down

        def press():
            # On a loaded machine a press can itself be cut by a dropout.
            for buttons in ([1, 0], [0, 1], [0, 1]):
                joy.publish(Joy(buttons=buttons))
                probe.spin(0.03)

        until(says(False), [1, 0])
        probe.wait_for(says(True), each=press)
        until(lambda: len(beats) > 20 and says(False)(), None)
        until(lambda: len(beats) > 20, [0, 1])
        assert not any(beat.data for beat in beats)

        probe.wait_for(says(True), each=press)
        until(lambda: "expected a button 1" in node.log and says(False)(), [1])
