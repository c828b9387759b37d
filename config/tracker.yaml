# The trackers' default `params_file`, and a start for your own. docs/nodes.md lists the parameters.
/**:
  ros__parameters:
    max_hands: 2
