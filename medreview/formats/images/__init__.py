"""The images that a question file names or holds."""
