"""Bringing samples into a project, and finding their images."""
