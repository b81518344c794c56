"""A question file on its way in: read, converted and checked in batches."""
