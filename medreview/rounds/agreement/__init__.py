"""How far the readers agree, and how often the answers were wrong."""
