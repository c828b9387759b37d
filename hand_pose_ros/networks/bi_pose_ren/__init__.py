"""Bi-Pose-REN: both eyes in, each joint's position and disparity out."""
