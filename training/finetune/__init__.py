"""Fits the shipped 4CHNet to a user's own scene."""
