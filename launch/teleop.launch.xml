<launch>
  <!-- A tracker, a deadman and teleop, for a robot and a camera that are already running. -->
  <arg name="image" default="" description="One camera's image topic, in place of a stereo pair's"/>
  <arg name="tracker" default="$(if $(equals '_$(var image)' _) stereo rgb)"
       description="stereo, rgb, or none where one is running">
    <choice value="stereo"/><choice value="rgb"/><choice value="none"/>
  </arg>
  <arg name="deadman" default="keyboard" description="keyboard, joy, or none to bring your own">
    <choice value="keyboard"/><choice value="joy"/><choice value="none"/>
  </arg>
  <arg name="side" default="" description="The hand that drives: right, unless a file says left"/>
  <arg name="view" default="" description="front, head, desk or tf: front, unless a file says"/>
  <arg name="hands" default="hands" description="The tracker's topic, if in another namespace"/>
  <arg name="topic_prefix" default="" description="Put before the teleop topics and joint_states"/>
  <arg name="namespace" default="" description="The namespace of the nodes and their topics"/>
  <arg name="params_file" default="$(find-pkg-share hand_pose_ros)/config/teleop/teleop.yaml"
       description="A ROS parameter file for all the nodes; arguments that are given come first"/>
  <arg name="robot_file" default="$(var params_file)"
       description="The robot's parameter file for teleop, which params_file can override"/>
  <arg name="use_sim_time" default="false" description="Take the time from /clock"/>

  <include file="$(dirname)/stereo.launch.xml" if="$(equals $(var tracker) stereo)"/>
  <include file="$(dirname)/rgb.launch.xml" if="$(equals $(var tracker) rgb)">
    <arg name="image" value="$(if $(equals '_$(var image)' _) image '$(var image)')"/>
  </include>

  <node pkg="hand_pose_ros" exec="$(var deadman)_deadman" namespace="$(var namespace)"
        unless="$(equals $(var deadman) none)" output="screen"
        ros_args="--params-file $(var params_file)">
    <remap from="teleop/deadman" to="$(var topic_prefix)teleop/deadman"/>
  </node>

  <!-- An argument that was left out must not blank the file's value, so it goes to another name. -->
  <let name="side_key" value="$(if $(equals '_$(var side)' _) _ side)"/>
  <let name="viewpoint_key" value="$(if $(equals '_$(var view)' _) _ view)"/>
  <node pkg="hand_pose_ros" exec="teleop" name="teleop" namespace="$(var namespace)" output="screen"
        ros_args="--params-file $(var robot_file) --params-file $(var params_file)">
    <remap from="hands" to="$(var hands)"/>
    <remap from="teleop/deadman" to="$(var topic_prefix)teleop/deadman"/>
    <remap from="teleop/status" to="$(var topic_prefix)teleop/status"/>
    <remap from="teleop/twist" to="$(var topic_prefix)teleop/twist"/>
    <remap from="teleop/target_pose" to="$(var topic_prefix)teleop/target_pose"/>
    <remap from="teleop/gripper" to="$(var topic_prefix)teleop/gripper"/>
    <remap from="teleop/finger_joints" to="$(var topic_prefix)teleop/finger_joints"/>
    <remap from="joint_states" to="$(var topic_prefix)joint_states"/>
    <param name="$(var side_key)" value="$(var side)" type="str"/>
    <param name="$(var viewpoint_key)" value="$(var view)" type="str"/>
    <param name="use_sim_time" value="$(var use_sim_time)"/>
  </node>
</launch>
