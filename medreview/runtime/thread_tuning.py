"""Lets a long job on one thread leave the window's thread quick."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# A full collection walks all that the job holds, stops every thread meanwhile, and finds nothing.
_COLLECTION_THRESHOLDS = (20_000, 10, 1_000_000)


def share_the_interpreter() -> None:
    """Each call into Qt or SQLite gives up Python's lock, and would wait 5 ms to get it back."""
    sys.setswitchinterval(0.0002)


@contextmanager
def as_background_work() -> Iterator[None]:
    turn, thresholds = sys.getswitchinterval(), gc.get_threshold()
    share_the_interpreter()
    gc.set_threshold(*_COLLECTION_THRESHOLDS)
    try:
        yield
    finally:
        if thresholds != _COLLECTION_THRESHOLDS:  # Otherwise another job began first, and puts them back.
            sys.setswitchinterval(turn)
            gc.set_threshold(*thresholds)
