"""Loading, listing and removing models' runs."""
