"""Answers that are made wrong on purpose, to show how carefully each reader reads."""
