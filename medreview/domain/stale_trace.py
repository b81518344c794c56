"""Whether a correction has left the trace arguing for the answer that it replaced."""

import re

from medreview.domain.sample import Sample
from medreview.domain.verdict import Verdict

_SIDES = {"left", "right"}


def stale_step(original: Sample, edited: Sample, verdict: Verdict | None) -> int | None:
    """The index of the step of `edited` to look at first, or None if its trace is in no doubt.

    A trace that nobody touched led to the old answer, whatever its words. In one that was edited, only
    an untouched step that still names the old answer, or the old side, is in doubt.
    """
    old_answer, new_answer = _words(original.answer), _words(edited.answer)
    is_reworded = verdict is Verdict.CONSISTENT and edited.question == original.question
    has_new_answer = bool(old_answer) and old_answer != new_answer and not is_reworded
    outdated = (_SIDES & set(_words(original.question))) - set(_words(edited.question))
    if has_new_answer:
        outdated |= _SIDES & (set(old_answer) - set(new_answer))
        outdated.add(" ".join(old_answer))

    as_they_came = {step.text for step in original.trace}
    for index, step in reversed(list(enumerate(edited.trace))):
        text = f" {' '.join(_words(step.text))} "
        if step.text in as_they_came and not step.wrong and any(f" {each} " in text for each in outdated):
            return index
    if has_new_answer and edited.trace and _argument(edited) == _argument(original):
        return len(edited.trace) - 1
    return None


def _argument(sample: Sample) -> list[tuple[str, bool]]:
    """Tying a step to a box changes nothing that it says."""
    return [(step.text, step.wrong) for step in sample.trace]


def _words(text: str) -> list[str]:
    return re.findall(r"-?\d+(?:\.\d+)?|[^\W\d]+|[<>]", text.casefold())
