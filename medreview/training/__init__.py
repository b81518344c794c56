"""Tunes a model on a release's development split, and asks it the test set."""
