"""A model's size, in billions of parameters."""

import re

from medreview.domain.errors import MedReviewError
from medreview.domain.run import Run

SIZE = "billions"  # Among a run's settings.
_STATED = re.compile(r"(\d{1,6}(?:[.,]\d{1,2}|\.\d+)?) ?([mbt]?)", re.IGNORECASE)
_IN_A_NAME = re.compile(r"(?<![a-zA-Z\d.])(\d{1,4}(?:\.\d+)?)([bBM])(?![a-zA-Z\d])")
_BILLIONS = {"m": 0.001, "b": 1, "": 1, "t": 1000}


def read_size(text: str) -> float | None:
    """From "7B", "256M" or "7". None if the text is empty."""
    text = str(text).strip()  # A program may give a number.
    if not text:
        return None
    found = _STATED.fullmatch(text)
    if not found or not _billions(found):
        raise MedReviewError(f"{text!r} is not a model’s size. Write it as 7B or 256M.")
    return _billions(found)


def size_of(run: Run) -> float | None:
    """As it was given, or else as the run's name has it."""
    return run.settings.get(SIZE) or size_in_name(run.name)


def size_in_name(name: str) -> float | None:
    found = _IN_A_NAME.search(name)
    return (_billions(found) or None) if found else None


def _billions(found: re.Match[str]) -> float:
    return round(float(found[1].replace(",", ".")) * _BILLIONS[found[2].lower()], 9)
