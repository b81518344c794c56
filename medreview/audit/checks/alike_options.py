"""Two options that are spelt alike, or mean the same."""

from collections.abc import Iterator
from itertools import combinations

from medreview.domain.flag import Flag, Severity
from medreview.domain.sample import Sample
from medreview.domain.wording import quoted
from medreview.evidence.rules import Rules
from medreview.evidence.synonyms import canonical, spelling


def check(uid: str, sample: Sample, rules: Rules) -> Iterator[Flag]:
    options = sample.options
    if len(set(map(canonical, options.values()))) == len(options):
        return
    for first, second in combinations(options, 2):
        one, other = options[first], options[second]
        pair = f"Options {first} ({quoted(one)}) and {second} ({quoted(other)})"
        is_keyed = sample.key in (first, second)
        ending = ", and only one of them counts as right." if is_keyed else "."
        if spelling(one) == spelling(other):
            yield Flag(uid, "repeated option", Severity.ERROR, f"{pair} are the same{ending}")
        elif canonical(one) == canonical(other):
            severity = Severity.ERROR if is_keyed else Severity.WARNING
            yield Flag(uid, "synonymous options", severity, f"{pair} mean the same{ending}")
