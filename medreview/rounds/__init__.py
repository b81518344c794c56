"""Several readers: planning a round, its packets, merging their work, agreement and adjudication."""
