"""Scores of runs. One file per benchmark or metric."""
