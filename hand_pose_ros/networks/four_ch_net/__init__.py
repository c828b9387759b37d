"""4CHNet: a hand's mask, 2D joints and 3D joints from one crop."""

SIZE = 224
"""Pixels along the side of the crop that the `fast` configuration takes."""
