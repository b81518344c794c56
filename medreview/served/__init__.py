"""The jobs that a served model does."""
