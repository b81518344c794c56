"""Finds the answer that would mend a fault, by putting other answers to the check that found it."""

from collections.abc import Callable, Iterable

from medreview.domain import edits
from medreview.domain.sample import Sample


def fitting_answer(sample: Sample, fits: Callable[[Sample], bool], own: Iterable[str] = ()) -> str | None:
    """The one option that fits, or with none the first of the check's `own` wordings that does."""
    options = [text for letter, text in sample.options.items() if fits(edits.choose_option(sample, letter))]
    if options:
        return options[0] if len(options) == 1 else None
    return next((text for text in own if fits(edits.set_answer(sample, text))), None)
