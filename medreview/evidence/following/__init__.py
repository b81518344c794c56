"""What follows for a sample from its masks, as they came or as they were edited."""
