"""The many ways in which files write an answer, options, boxes or a conversation."""
