"""Questions from brain MRI masks."""
