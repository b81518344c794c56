"""Loading, scoring and inspecting runs."""
