# One webcam, for rgb.launch.xml:
#   ros2 run usb_cam usb_cam_node_exe
# With usb_cam's own launch file, add namespace:=camera1.
/**:
  ros__parameters:
    left_topic: image_raw
    rectified: false
