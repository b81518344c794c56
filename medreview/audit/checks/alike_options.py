"""Two options that are spelt alike, or mean the same."""

import re
from collections.abc import Iterator
from itertools import combinations

from medreview.audit.checks.paraphrases import may_repeat, say_the_same
from medreview.domain.flag import Evidence, Flag, Severity
from medreview.domain.sample import Sample
from medreview.domain.wording import quoted
from medreview.evidence.rules import Rules
from medreview.evidence.synonyms import canonical, spelling

_LETTERS = re.compile(r"\b[A-H](?:,| and| or| &) [A-H]\b|\([A-H]\)|\b[Oo]ption [A-H]\b|\bB[.:)] ")
_OPERATOR = re.compile(r"( - |[/()])")
_SIGN = re.compile(r" [-−–] |/")
_ARITHMETIC = re.compile(r" [-−–/+×*] ")


def check(uid: str, sample: Sample, rules: Rules) -> Iterator[Flag]:
    options = sample.options
    meanings = set(map(canonical, options.values()))
    are_numbers = all(each[:1].isdigit() for each in meanings)  # As most in a large generated set are.
    if len(meanings) == len(options) and (are_numbers or not may_repeat(tuple(options.values()))):
        return
    for first, second in combinations(options, 2):
        one, other = options[first], options[second]
        if _are_other_formulas(one, other):
            continue
        pair = f"Options {first} ({quoted(one)}) and {second} ({quoted(other)})"
        is_keyed = (first in sample.right_letters) != (second in sample.right_letters)
        ending = ", and only one of them counts as right." if is_keyed else "."
        remedy = Evidence(surplus_option=_surplus(sample, first, second))
        if spelling(one) == spelling(other):
            yield Flag(uid, "repeated option", Severity.ERROR, f"{pair} are the same{ending}", remedy)
        elif canonical(one) == canonical(other) or say_the_same(one, other, sample.question):
            severity = Severity.ERROR if is_keyed else Severity.WARNING
            yield Flag(uid, "synonymous options", severity, f"{pair} mean the same{ending}", remedy)


def _are_other_formulas(one: str, other: str) -> bool:
    """Signs between words are mere punctuation in "PET/CT" and "PET-CT", but not in "heart - chest"."""
    if not _ARITHMETIC.search(f"{one}|{other}") or not (_SIGN.search(one) and _SIGN.search(other)):
        return False
    return _formula(one) != _formula(other)


def _formula(text: str) -> list[str]:
    parts = _OPERATOR.split(text.replace("−", "-").replace("–", "-"))
    return [part.strip() if at % 2 else canonical(part) for at, part in enumerate(parts) if part.strip()]


def _surplus(sample: Sample, first: str, second: str) -> str | None:
    if not can_lose_an_option(sample) or {first, second} <= set(sample.keys):
        return None
    return first if second in sample.right_letters else second


def can_lose_an_option(sample: Sample) -> bool:
    """Not where too few would be left, or where something names an option by a letter that would move."""
    options = sample.options
    names_letters = any(_LETTERS.search(text) for text in (sample.question, *options.values()))
    is_answer_a_letter = sample.answer in options and sample.answer != sample.key
    return len(options) > 2 and not names_letters and not is_answer_a_letter
