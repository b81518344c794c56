"""Grading the open answers that the rules leave undecided, once for each wording."""
