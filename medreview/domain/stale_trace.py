"""Whether a correction has left the trace arguing for the answer that it replaced."""

import re

from medreview.domain.sample import Sample, Step
from medreview.domain.verdict import Verdict

_SIDES = {"left", "right"}


def stale_step(original: Sample, edited: Sample, verdict: Verdict | None) -> int | None:
    """The index of the step of `edited` to look at first, or None if its trace is in no doubt.

    An untouched step that still names the old answer, or the old side, is in doubt. So is an untouched
    last step, which led to the old answer whatever its words, unless the reader has edited the trace and
    that step names the new answer.
    """
    old_answer, new_answer = _words(original.answer), _words(edited.answer)
    old_sides = _SIDES & (set(old_answer) - set(new_answer))
    is_other_side = bool(old_sides and _SIDES & set(new_answer))
    is_reworded = verdict is Verdict.CONSISTENT and edited.question == original.question and not is_other_side
    has_new_answer = bool(old_answer) and old_answer != new_answer and not is_reworded
    outdated = (_SIDES & set(_words(original.question))) - set(_words(edited.question))
    if has_new_answer:
        outdated |= {*old_sides, " ".join(old_answer)}

    as_they_came = {step.text for step in original.trace}
    for index, step in reversed(list(enumerate(edited.trace))):
        if step.text in as_they_came and not step.wrong and any(_names(step, each) for each in outdated):
            return index
    if not has_new_answer or not edited.trace:
        return None
    before, after = _argument(original), _argument(edited)
    ends_as_before = after[-1:] == before[-1:] and not _names(edited.trace[-1], " ".join(new_answer))
    return len(after) - 1 if after == before or ends_as_before else None


def _names(step: Step, words: str) -> bool:
    return f" {words} " in f" {' '.join(_words(step.text))} "


def _argument(sample: Sample) -> list[tuple[str, bool]]:
    """Tying a step to a box changes nothing that it says."""
    return [(step.text, step.wrong) for step in sample.trace]


def _words(text: str) -> list[str]:
    return re.findall(r"-?\d+(?:\.\d+)?|[^\W\d]+|[<>]", text.casefold())
