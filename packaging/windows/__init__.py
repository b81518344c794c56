"""The Windows installer, and what the test rig adds to Wine."""
