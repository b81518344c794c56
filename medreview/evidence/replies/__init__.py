"""Reading models' replies: the answer that each gives, whatever its words."""
