# The simulated Panda with its gripper. Its frames are named apart from any real robot's.
/**:
  ros__parameters:
    base_frame: sim_base
    tool_frame: sim_tool
/**/teleop:
  ros__parameters:
    workspace_min: [0.3, -0.35, 0.015]
    workspace_max: [0.7, 0.35, 0.55]
    # A gripper that keeps pointing down is easier to learn with.
    locked_axes: ["roll", "pitch"]
    gripper_open: [0.04]
    gripper_closed: [0.0]
    gripper_joint: panda_finger_joint1
