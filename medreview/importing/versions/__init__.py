"""A file as the next version of a dataset: comparing the two, and storing the difference."""
