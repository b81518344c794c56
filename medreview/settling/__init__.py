"""Which evidence each sample rests on, and what the decisions on it settle."""
