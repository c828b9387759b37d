# What teleoperation is doing, and why.

uint8 IDLE=0     # The deadman is not pressed.
uint8 ENGAGED=1  # The tool follows the hand.
uint8 STOPPED=2  # A safety rule holds the robot until the deadman is released and pressed again.

uint8 state
string reason    # Why the robot, or a part of it, is not moving. Empty while all of it follows.
