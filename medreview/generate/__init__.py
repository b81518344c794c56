"""Questions made from masks and reports."""
