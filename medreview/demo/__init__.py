"""The demo project, with its simulated round and runs."""
