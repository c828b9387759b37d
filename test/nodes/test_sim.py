import av
from ros_support import NodeProcess, Probe
from sensor_msgs.msg import JointState


def test_it_films_the_scene_without_a_display(tmp_path, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    video = tmp_path / "run.mp4"
    with NodeProcess("sim", parameters={"video": str(video)}) as node, Probe() as probe:
        joints = probe.collect(JointState, "joint_states")
        probe.wait_for(lambda: len(joints) > 20)
        assert node.interrupt() == 0
    with av.open(str(video)) as file:
        red, green, _ = next(file.decode(video=0)).to_ndarray(format="rgb24").astype(int).T
    assert (red - green > 50).sum() > 200, "the cube is not in the picture"
