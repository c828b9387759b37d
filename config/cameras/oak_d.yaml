# Luxonis OAK-D, the grey pair, with depthai_ros_driver's left.i_publish_topic and
# right.i_publish_topic set to true.
/**:
  ros__parameters:
    left_topic: /oak/left/image_raw
    right_topic: /oak/right/image_raw
    rectified: false
