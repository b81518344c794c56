"""The layouts that are more than a mapping: a converter each, listed in `registry`."""
