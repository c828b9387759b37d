"""Training data for the networks that see one eye."""
