from served_helpers import command, served, server  # noqa: F401
