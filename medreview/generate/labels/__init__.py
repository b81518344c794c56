"""MedRCube’s eight tasks, from any labelled collection of images."""
