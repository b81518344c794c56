"""Each benchmark's own way of scoring, so that a run can be set beside published figures."""
