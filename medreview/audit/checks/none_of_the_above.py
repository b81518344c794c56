"""“None of the above” is the key, while the true answer is offered under another name."""

import re
from collections.abc import Iterator

from medreview.domain.flag import Evidence, Flag, Mend, Severity, Source
from medreview.domain.sample import Sample
from medreview.domain.wording import quoted
from medreview.evidence.rules import Rules
from medreview.evidence.synonyms import canonical, is_none_of_the_above, true_answer

_CHECK = "none of the above"
_ALTERNATIVES = re.compile(r"(?<=[^\W\d]{3})(?:/| or )(?=[^\W\d]{3})")


def check(uid: str, sample: Sample, rules: Rules) -> Iterator[Flag]:
    if sample.key is None or not is_none_of_the_above(sample.options[sample.key]):
        return
    keyed, truth = sample.options[sample.key], true_answer(sample, rules)
    if is_none_of_the_above(truth):
        return
    start = f"The key is {quoted(keyed)}, but the true answer, {quoted(truth)},"
    for severity, verb, fits in ((Severity.ERROR, "is", _same), (Severity.WARNING, "is partly", _overlap)):
        for letter, text in sample.options.items():
            if fits(truth, text):
                message = f"{start} {verb} offered as {letter} ({quoted(text)})."
                mend = Mend(text, Source.WRITTEN_ANSWER) if severity is Severity.ERROR else None
                yield Flag(uid, _CHECK, severity, message, Evidence(mend=mend))
                return


def _same(one: str, other: str) -> bool:
    return canonical(one) == canonical(other)


def _overlap(one: str, other: str) -> bool:
    """As "Round/Oval" and "Oval" do."""
    first, second = (set(map(canonical, _ALTERNATIVES.split(text))) for text in (one, other))
    return not first.isdisjoint(second)
