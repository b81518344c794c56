"""Two options that are spelt alike, or mean the same."""

import re
from collections.abc import Iterator
from itertools import combinations

from medreview.domain.flag import Evidence, Flag, Severity
from medreview.domain.sample import Sample
from medreview.domain.wording import quoted
from medreview.evidence.rules import Rules
from medreview.evidence.synonyms import canonical, spelling

_LETTERS = re.compile(r"\b[A-H](?:,| and| or| &) [A-H]\b|\([A-H]\)|\b[Oo]ption [A-H]\b|\bB[.:)] ")


def check(uid: str, sample: Sample, rules: Rules) -> Iterator[Flag]:
    options = sample.options
    if len(set(map(canonical, options.values()))) == len(options):
        return
    for first, second in combinations(options, 2):
        one, other = options[first], options[second]
        pair = f"Options {first} ({quoted(one)}) and {second} ({quoted(other)})"
        is_keyed = sample.key in (first, second)
        ending = ", and only one of them counts as right." if is_keyed else "."
        remedy = Evidence(surplus_option=_surplus(sample, first, second))
        if spelling(one) == spelling(other):
            yield Flag(uid, "repeated option", Severity.ERROR, f"{pair} are the same{ending}", remedy)
        elif canonical(one) == canonical(other):
            severity = Severity.ERROR if is_keyed else Severity.WARNING
            yield Flag(uid, "synonymous options", severity, f"{pair} mean the same{ending}", remedy)


def _surplus(sample: Sample, first: str, second: str) -> str | None:
    """None where too few would be left, or where something names an option by a letter that would move."""
    options = sample.options
    names_letters = any(_LETTERS.search(text) for text in (sample.question, *options.values()))
    is_answer_a_letter = sample.answer in options and sample.answer != sample.key
    if len(options) <= 2 or names_letters or is_answer_a_letter:
        return None
    return first if sample.key == second else second
