"""Questions from CT masks."""
