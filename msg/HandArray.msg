# The hands in one frame, longest-tracked first. Empty when no hand is seen.

# The left image's stamp and frame.
std_msgs/Header header
Hand[] hands
