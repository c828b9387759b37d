"""Accuracy and speed, measured beside the peer."""
