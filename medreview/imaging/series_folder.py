from pathlib import Path


def may_be_a_slice(file: Path) -> bool:
    """A project may lie among a series' files, and is no part of the series."""
    return file.is_file() and not file.suffix.startswith(".medreview")
