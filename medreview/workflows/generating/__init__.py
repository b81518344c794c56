"""Runs the generators over a source, and stores their samples."""
