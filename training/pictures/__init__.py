"""Whole pictures, small, with their hands' masks and joints: what LocSeg learns from."""
