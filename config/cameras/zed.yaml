# Stereolabs ZED, with zed-ros2-wrapper 5.1 or later and video.publish_left_right set to true.
# Earlier wrappers publish /zed/zed_node/{left,right}/image_rect_color.
/**:
  ros__parameters:
    left_topic: /zed/zed_node/left/color/rect/image
    right_topic: /zed/zed_node/right/color/rect/image
    rectified: true
