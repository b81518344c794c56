"""How many answers are wrong, also among those that nobody read."""
