"""What a fix makes of one sample."""

import re
from collections.abc import Iterable
from functools import lru_cache

from medreview.domain.correction import corrected, correction_between
from medreview.domain.edits import choose_option, delete_option, set_answer
from medreview.domain.errors import MedReviewError
from medreview.domain.flag import Flag
from medreview.domain.sample import Sample
from medreview.domain.stale_trace import stale_step
from medreview.domain.verdict import Verdict
from medreview.domain.wording import quoted

_BLANK = re.compile(r"\{(\w*)\}")
_MOST_BLANKS = 4


def mended(sample: Sample, flags: Iterable[Flag]) -> Sample:
    """By the remedies of one check's flags. Where they propose different answers, none is taken."""
    remedies = [flag.evidence for flag in flags]
    answers = {each.mend.answer for each in remedies if each.mend}
    edited = _with_answer(sample, answers.pop()) if len(answers) == 1 else sample
    questions = {each.new_question for each in remedies if each.new_question}
    if len(questions) == 1:
        edited = edited.replace(question=questions.pop())
    surplus = {each.surplus_option for each in remedies}
    # From the last, as later options move up a letter.
    for letter in reversed(list(sample.options)):
        if letter in surplus and len(edited.options) > 2:
            edited = delete_option(edited, letter)
    if edited.answer == sample.key and edited.key:  # The answer is given as a letter.
        edited = edited.replace(answer=edited.key)
    edited = _without_stale_trace(sample, edited)
    if "eval_keywords" in (sample.model_extra or {}):  # They follow a new answer, as with a reader's.
        return corrected(sample, correction_between(sample, edited))
    return edited


class Template:
    """A question in which each blank, such as {organ}, stands for any words, and what it becomes."""

    def __init__(self, old: str, new: str) -> None:
        old, self._new = old.strip(), new.strip()
        if not old or not self._new:
            raise MedReviewError("Give the question as it is, and as it should be.")
        parts = _BLANK.split(old)
        self._blanks = parts[1::2]
        if len(set(self._blanks)) < len(self._blanks) or len(self._blanks) > _MOST_BLANKS:
            raise MedReviewError(f"A template has up to {_MOST_BLANKS} blanks, each with a name of its own.")
        for name in _BLANK.findall(self._new):
            if name not in self._blanks:
                raise MedReviewError(f"The blank {{{name}}} is not in {quoted(old)}.")
        self._pattern = re.compile("(.+?)".join(map(re.escape, parts[::2])), re.DOTALL)
        # Every question that fits has these, so the search index can narrow the questions down.
        self.words = " ".join(word for word in old.split() if word.isascii() and word.isalpha())
        self.reworded = lru_cache(4096)(self._reword)  # A template's questions repeat.

    def _reword(self, question: str) -> str:
        """A question that does not fit as a whole stays as it is."""
        found = self._pattern.fullmatch(question.strip())
        if found is None:
            return question
        words = dict(zip(self._blanks, found.groups(), strict=True))
        new = _BLANK.sub(lambda blank: words[blank[1]], self._new)
        return new if new.strip() else question

    def applied(self, sample: Sample) -> Sample:
        return _without_stale_trace(sample, sample.replace(question=self.reworded(sample.question)))


def _with_answer(sample: Sample, answer: str) -> Sample:
    letter = next((letter for letter, text in sample.options.items() if text == answer), None)
    return choose_option(sample, letter) if letter else set_answer(sample, answer)


def _without_stale_trace(old: Sample, new: Sample) -> Sample:
    """Nobody reads a trace as it is fixed, so one that may argue for the old answer goes whole."""
    if not old.trace:
        return new
    moved = {letter for letter, text in old.options.items() if new.options.get(letter) != text}
    names_moved = any(moved.intersection(re.findall(r"\w+", step.text)) for step in old.trace)
    has_new_answer = old.given_answer.casefold() != new.given_answer.casefold()
    if has_new_answer or names_moved or stale_step(old, new, Verdict.CONTRADICTORY) is not None:
        return new.replace(trace=())
    return new
