<launch>
  <!-- Tracks hands with a stereo camera whose driver is already running. -->
  <arg name="left_image" default="left/image" description="The left image topic"/>
  <arg name="right_image" default="right/image" description="The right image topic"/>
  <include file="$(dirname)/include/common.launch.xml"/>

  <node pkg="hand_pose_ros" exec="stereo_tracker" name="stereo_tracker" namespace="$(var namespace)"
        ros_args="--params-file $(var params_file)" output="screen">
    <remap from="left/image" to="$(var left_image)"/>
    <remap from="right/image" to="$(var right_image)"/>
    <param name="$(var camera_key)" value="$(var camera)" type="str"/>
    <param name="$(var calibration_key)" value="$(var calibration)"/>
    <param name="$(var weights_key)" value="$(var weights)" type="str"/>
    <param name="$(var view_key)" value="$(var view_frame)" type="str"/>
    <param name="use_sim_time" value="$(var use_sim_time)"/>
  </node>
</launch>
