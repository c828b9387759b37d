<launch>
  <!-- Tracks hands with one camera whose driver is already running. -->
  <arg name="image" default="image" description="The image topic"/>
  <include file="$(dirname)/include/common.launch.xml"/>

  <node pkg="hand_pose_ros" exec="rgb_tracker" name="rgb_tracker" namespace="$(var namespace)"
        ros_args="--params-file $(var params_file)" output="screen">
    <remap from="image" to="$(var image)"/>
    <param name="$(var camera_key)" value="$(var camera)" type="str"/>
    <param name="$(var calibration_key)" value="$(var calibration)"/>
    <param name="$(var weights_key)" value="$(var weights)" type="str"/>
    <param name="$(var view_key)" value="$(var view_frame)" type="str"/>
    <param name="use_sim_time" value="$(var use_sim_time)"/>
  </node>
</launch>
