"""Synthetic hands, data set readers and the trainer."""
