"""4CHNet: a hand's mask, 2D joints and 3D joints from one crop."""
