"""Files of models' replies: reading their rows, and joining each row to its sample."""
