"""The tables and charts of an analysis, one topic to a module."""
