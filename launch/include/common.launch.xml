<launch>
  <!-- The arguments that every tracker's launch file takes, and RViz. -->
  <arg name="camera" default="" description="A preset in config/cameras"/>
  <arg name="calibration" default="" description="FILE or [LEFT,RIGHT], in place of camera_info"/>
  <arg name="namespace" default="" description="The namespace of the nodes and their topics"/>
  <arg name="params_file" default="$(find-pkg-share hand_pose_ros)/config/tracker.yaml"
       description="A ROS parameter file; arguments that are given come first"/>
  <arg name="weights" default="" description="A checkpoint in place of the shipped one"/>
  <arg name="use_sim_time" default="false" description="Take the time from /clock"/>
  <arg name="rviz" default="false" description="Show the hands in RViz"/>

  <!-- An argument that was left out must not blank the file's value, so it goes to another name.
       The x is there because `equals` does not find two empty strings equal. -->
  <let name="camera_key" value="$(if $(equals 'x$(var camera)' x) _ camera)"/>
  <let name="calibration_key" value="$(if $(equals 'x$(var calibration)' x) _ calibration)"/>
  <let name="weights_key" value="$(if $(equals 'x$(var weights)' x) _ weights)"/>
  <let name="view_key" value="$(if $(var rviz) view_frame _)"/>

  <!-- The tracker hangs this frame on the camera's, whose name only the images know. -->
  <let name="view_frame" value="$(if $(var rviz) $(anon hand_view))"/>
  <node pkg="rviz2" exec="rviz2" namespace="$(var namespace)" if="$(var rviz)"
        args="-d $(find-pkg-share hand_pose_ros)/config/hands.rviz -f $(var view_frame)">
    <param name="use_sim_time" value="$(var use_sim_time)"/>
  </node>
</launch>
