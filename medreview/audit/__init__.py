"""Checks that find the faults of a dataset. One file per check."""
