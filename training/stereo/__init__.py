"""What the `fast` Bi-Pose-REN learns from: crop pairs, rendered or warped, and wrong guides."""
