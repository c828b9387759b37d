"""The methods that the papers compare themselves with, and their tables."""
