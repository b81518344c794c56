"""What every page builds with: small widgets, the action table, the theme and shared services."""
