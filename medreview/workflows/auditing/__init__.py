"""Runs the audit's checks over a project, and tells what they found."""
