# One tracked hand, in metres in the frame of the HandArray that holds it.

# The person's own left or right.
uint8 LEFT=1
uint8 RIGHT=2

# Where the depth came from: both eyes, the hand's size in one calibrated eye,
# or the hand's size through a lens that had to be assumed.
uint8 STEREO=1
uint8 HAND_SIZE=2
uint8 ASSUMED_LENS=3

# Indices into joints and sigma.
uint8 WRIST=0
uint8 THUMB_CMC=1
uint8 THUMB_MCP=2
uint8 THUMB_IP=3
uint8 THUMB_TIP=4
uint8 INDEX_MCP=5
uint8 INDEX_PIP=6
uint8 INDEX_DIP=7
uint8 INDEX_TIP=8
uint8 MIDDLE_MCP=9
uint8 MIDDLE_PIP=10
uint8 MIDDLE_DIP=11
uint8 MIDDLE_TIP=12
uint8 RING_MCP=13
uint8 RING_PIP=14
uint8 RING_DIP=15
uint8 RING_TIP=16
uint8 LITTLE_MCP=17
uint8 LITTLE_PIP=18
uint8 LITTLE_DIP=19
uint8 LITTLE_TIP=20

# Stays the same while the hand is tracked, and is never reused.
uint32 id
uint8 side
float32 score
uint8 depth_source

# +z along the bone towards the wrist, +y out of the back of the hand.
geometry_msgs/Pose[21] joints

# Expected position error in metres; infinite for a joint that was not estimated.
float32[21] sigma

# u, v of each joint in the left image.
float32[42] pixels

# Radians, thumb first: spread, then three bends. Zero when flat, positive
# towards the thumb and the palm.
float32[20] angles
