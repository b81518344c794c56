"""A reader's packet: what goes into it, and how its work comes back."""
