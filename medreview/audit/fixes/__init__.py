"""A lead's fixes: what one would change, and applying or undoing it."""
