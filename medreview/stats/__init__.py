"""Intervals, agreement coefficients, McNemar's test, the overlap of boxes, and seeded draws."""
