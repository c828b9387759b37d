# A USB stereo camera that sends both eyes side by side in one image:
#   ros2 run usb_cam usb_cam_node_exe --ros-args -p pixel_format:=mjpeg2rgb \
#     -p image_width:=1280 -p image_height:=480
# Such a camera holds no calibration: save its eyes' under the names below.
/**:
  ros__parameters:
    left_topic: image_raw
    layout: side_by_side
    rectified: false
    calibration: [~/.ros/camera_info/usb_stereo_left.yaml, ~/.ros/camera_info/usb_stereo_right.yaml]
