"""MM-NeuroOnco's silver labels, from two models' descriptions of a slice."""
