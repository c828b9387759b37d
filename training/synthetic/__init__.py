"""Rendered stereo hands with exact labels."""

from training.synthetic.cameras import Kind
from training.synthetic.streams import close_up, close_ups, frame, frames

__all__ = ["Kind", "close_up", "close_ups", "frame", "frames"]
