"""What a CT and its masks show. Generator, audit and an agent's tools all measure through this."""
