"""Jobs that a served model does."""
