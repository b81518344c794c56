"""The review loop, its queue, and what this reader may see."""
