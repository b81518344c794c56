"""Masks out to 3D Slicer and ITK-SNAP (`writing`), and back (`taking_back`)."""
