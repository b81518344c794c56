"""“None of the above” is the key, while the true answer is offered under another name."""

import re
from collections.abc import Iterator

from medreview.audit.wording import quoted
from medreview.domain.flag import Flag, Severity
from medreview.domain.sample import Sample
from medreview.evidence.rules import Rules
from medreview.evidence.synonyms import canonical

_CHECK = "none of the above"
_ALTERNATIVES = re.compile(r"(?<=[^\W\d]{3})(?:/| or )(?=[^\W\d]{3})")


def is_none_of_the_above(text: str) -> bool:
    return canonical(text) == "none of the above"


def true_answer(sample: Sample, rules: Rules) -> str:
    """The keyed option, or for a trap the answer that was taken out of it, if that is known."""
    given = sample.answer if sample.key is None else sample.options[sample.key]
    if not is_none_of_the_above(given):
        return given
    others = sample.model_extra or {}
    known = (*map(others.get, rules["options"]["true_answer_fields"]), sample.answer)
    return next((each for each in known if each and isinstance(each, str)), given)


def check(uid: str, sample: Sample, rules: Rules) -> Iterator[Flag]:
    if sample.key is None or not is_none_of_the_above(keyed := sample.options[sample.key]):
        return
    if is_none_of_the_above(truth := true_answer(sample, rules)):
        return
    start = f"The key is {quoted(keyed)}, but the true answer, {quoted(truth)},"
    for severity, verb, fits in ((Severity.ERROR, "is", _same), (Severity.WARNING, "is partly", _overlap)):
        for letter, text in sample.options.items():
            if fits(truth, text):
                yield Flag(uid, _CHECK, severity, f"{start} {verb} offered as {letter} ({quoted(text)}).")
                return


def _same(one: str, other: str) -> bool:
    return canonical(one) == canonical(other)


def _overlap(one: str, other: str) -> bool:
    """As "Round/Oval" and "Oval" do."""
    first, second = (set(map(canonical, _ALTERNATIVES.split(text))) for text in (one, other))
    return not first.isdisjoint(second)
