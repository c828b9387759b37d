# The default `params_file`, and a start for your own. docs/teleoperation.md lists the parameters.
# Quote the axes: to YAML a bare y is true. Write decimal points in lists: 0.0, not 0.
/**/teleop:
  ros__parameters:
    command: twist
    # workspace_min: [0.2, -0.3, 0.15]
    # workspace_max: [0.6, 0.3, 0.6]
    # locked_axes: ["roll", "pitch"]
