"""Intervals, agreement coefficients, the overlap of boxes, and seeded draws."""
