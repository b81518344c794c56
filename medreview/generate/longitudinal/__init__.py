"""Questions from serial reports."""
