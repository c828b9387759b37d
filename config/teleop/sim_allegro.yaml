# The simulated Panda with a right Allegro hand. Its frames are named apart from any real robot's.
/**:
  ros__parameters:
    base_frame: sim_base
    tool_frame: sim_tool
/**/teleop:
  ros__parameters:
    workspace_min: [0.3, -0.35, 0.06]
    workspace_max: [0.7, 0.35, 0.55]
    finger_model: package://example-robot-data/robots/allegro_hand_description/urdf/allegro_right_hand.urdf
    fingertips: [link_15.0_tip, link_3.0_tip, link_7.0_tip, link_11.0_tip]
