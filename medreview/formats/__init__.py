"""The files that samples and replies come in, and that test sets go out in."""
