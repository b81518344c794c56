"""What a brain MRI and its lesion's mask show."""
