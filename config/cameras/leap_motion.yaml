# A Leap Motion Controller unlocked for UVC. It poses as YUYV, with one eye in the even bytes and
# the other in the odd, so the driver must not convert it:
#   ros2 run usb_cam usb_cam_node_exe --ros-args -p pixel_format:=yuyv
# No driver publishes its calibration: save its eyes' under the names below.
/**:
  ros__parameters:
    left_topic: image_raw
    layout: interleaved
    rectified: false
    calibration: [~/.ros/camera_info/leap_motion_left.yaml, ~/.ros/camera_info/leap_motion_right.yaml]
