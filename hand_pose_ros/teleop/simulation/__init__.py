"""A simulated Franka Panda, to try teleoperation with no robot."""
