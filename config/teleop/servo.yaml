# MoveIt Servo for teleop's commands. The steps to connect an arm are in docs/teleoperation.md.
/**:
  ros__parameters:
    moveit_servo:
      # These two are your robot's.
      move_group_name: manipulator
      command_out_topic: /joint_trajectory_controller/joint_trajectory

      cartesian_command_in_topic: teleop/twist
      pose_command_in_topic: teleop/target_pose
      # Servo's default would read m/s and rad/s as fractions of its top speed.
      command_in_type: speed_units
      # Turn about the tool, even where base_frame is not the planning frame.
      apply_twist_commands_about_ee_frame: true
      # The stop of last resort, should teleop itself die.
      incoming_command_timeout: 0.1
      publish_period: 0.01
      # A second speed limit, just above teleop's max_speed and max_angular_speed.
      scale:
        linear: 0.3
        rotational: 1.0

      command_out_type: trajectory_msgs/JointTrajectory
      publish_joint_positions: true
      publish_joint_velocities: true
      check_collisions: true
      # move_group, where it runs, owns the planning scene.
      is_primary_planning_scene_monitor: false
