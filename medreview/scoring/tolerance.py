"""How near a number is to the true one."""

import math
import re

from medreview.scoring.results import Item

TOLERANCE = 0.10
BANDS = (0.05, 0.10, 0.20, 0.50)
_COUNTING = re.compile(r"\b(?:how many|number of)\b(?! (?:[cm]m|milli|centi|cubic|hu\b|hounsfield))", re.I)


def relative_error(said: float, true: float) -> float:
    if true == 0:
        return 0.0 if said == 0 else math.inf
    return round(abs(said - true) / abs(true), 12)  # So that 1.1 is within 10% of 1.


def is_close(said: float, item: Item) -> bool:
    """A count must be exact."""
    if item.true_number is None:
        return False
    error = relative_error(said, item.true_number)
    return error == 0 or (error <= TOLERANCE and not _COUNTING.search(item.sample.question))
