# Any pair behind stereo_image_proc, in the same namespace. Its rectified topics keep the raw
# cameras' camera_info, of which P then applies and the distortion does not.
/**:
  ros__parameters:
    left_topic: left/image_rect
    right_topic: right/image_rect
    rectified: true
