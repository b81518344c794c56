"""The checks, one to a module. `audit/registry.py` lists them."""
