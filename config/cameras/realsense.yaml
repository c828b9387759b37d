# Intel RealSense D400, the infrared pair:
#   ros2 launch realsense2_camera rs_launch.py enable_infra1:=true enable_infra2:=true
# Turn off the projector, whose dots cover the hand:
#   ros2 param set /camera/camera depth_module.emitter_enabled 0
/**:
  ros__parameters:
    left_topic: /camera/camera/infra1/image_rect_raw
    right_topic: /camera/camera/infra2/image_rect_raw
    rectified: true
