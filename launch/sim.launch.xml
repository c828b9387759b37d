<launch>
  <!-- Teleoperation of a simulated arm. It takes all of teleop.launch.xml's arguments too. -->
  <arg name="end_effector" default="gripper" description="gripper or allegro">
    <choice value="gripper"/><choice value="allegro"/>
  </arg>
  <arg name="video" default="" description="Film the scene to this file"/>
  <arg name="window" default="$(equals '_$(var video)' _)" description="Show the scene in a window"/>

  <include file="$(dirname)/teleop.launch.xml">
    <arg name="robot_file"
         value="$(find-pkg-share hand_pose_ros)/config/teleop/sim_$(var end_effector).yaml"/>
    <!-- Topics of its own, so that trying the simulation cannot drive a real robot. -->
    <arg name="topic_prefix" value="sim/"/>
  </include>
  <node pkg="hand_pose_ros" exec="sim" name="sim" namespace="$(var namespace)" output="screen"
        ros_args="--params-file $(var robot_file) --params-file $(var params_file)">
    <remap from="teleop/twist" to="$(var topic_prefix)teleop/twist"/>
    <remap from="teleop/target_pose" to="$(var topic_prefix)teleop/target_pose"/>
    <remap from="teleop/gripper" to="$(var topic_prefix)teleop/gripper"/>
    <remap from="teleop/finger_joints" to="$(var topic_prefix)teleop/finger_joints"/>
    <remap from="joint_states" to="$(var topic_prefix)joint_states"/>
    <param name="end_effector" value="$(var end_effector)"/>
    <param name="window" value="$(var window)"/>
    <param name="video" value="$(var video)" type="str"/>
    <param name="use_sim_time" value="$(var use_sim_time)"/>
  </node>
</launch>
