<launch>
  <!-- Tracks hands in a recording, and ends with it. -->
  <arg name="bag" description="A bag, a recording folder or a video file"/>
  <arg name="mono" default="false" description="Track with the left, or only, camera"/>
  <arg name="left_image" default="" description="The bag's left, or only, image topic"/>
  <arg name="right_image" default="" description="The bag's right image topic"/>
  <arg name="speed" default="1.0" description="How many times faster than it was recorded"/>
  <arg name="loop" default="false" description="Start again at the end"/>
  <arg name="lockstep" default="true" description="Slow down rather than drop a frame"/>
  <include file="$(dirname)/include/common.launch.xml"/>

  <node pkg="hand_pose_ros" exec="play" name="play" namespace="$(var namespace)"
        output="screen" on_exit="shutdown">
    <param name="bag" value="$(var bag)" type="str"/>
    <param name="as_recorded" value="false"/>
    <param name="mono" value="$(var mono)"/>
    <param name="require_stereo" value="$(not $(var mono))"/>
    <param name="left_topic" value="$(var left_image)" type="str"/>
    <param name="right_topic" value="$(var right_image)" type="str"/>
    <param name="camera" value="$(var camera)" type="str"/>
    <param name="calibration" value="$(var calibration)"/>
    <param name="tracker_params_file" value="$(var params_file)" type="str"/>
    <param name="speed" value="$(var speed)"/>
    <param name="loop" value="$(var loop)"/>
    <param name="lockstep" value="$(var lockstep)"/>
    <param name="clock" value="$(var use_sim_time)"/>
  </node>

  <let name="tracker" value="$(if $(var mono) rgb_tracker stereo_tracker)"/>
  <node pkg="hand_pose_ros" exec="$(var tracker)" name="$(var tracker)" namespace="$(var namespace)"
        ros_args="--params-file $(var params_file)" output="screen" on_exit="shutdown">
    <param name="$(var weights_key)" value="$(var weights)" type="str"/>
    <param name="$(var view_key)" value="$(var view_frame)" type="str"/>
    <param name="use_sim_time" value="$(var use_sim_time)"/>

    <!-- play has applied the file's camera parameters, which must not be applied twice. -->
    <param name="left_topic" value="left/image_raw"/>
    <param name="right_topic" value="right/image_raw"/>
    <param name="camera" value="" type="str"/>
    <param name="calibration" value="" type="str"/>
    <param name="layout" value="separate"/>
    <param name="mirrored" value="false"/>
    <param name="rectified" value="false"/>
    <param name="baseline" value="0.0"/>
  </node>
</launch>
