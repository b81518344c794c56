"""A key that is not among the options, or that is not the answer's."""

from collections.abc import Iterator

from medreview.domain.flag import Evidence, Flag, Mend, Severity, Source
from medreview.domain.sample import STRAY_KEY, Sample
from medreview.domain.wording import quoted
from medreview.evidence.rules import Rules
from medreview.evidence.synonyms import canonical, words_of


def check(uid: str, sample: Sample, rules: Rules) -> Iterator[Flag]:
    options, key, answer = sample.options, sample.key, sample.answer
    if not options or not answer or (key is not None and options[key] == answer):
        return
    meant = [letter for letter, text in options.items() if canonical(text) == canonical(answer)]
    if key is not None and not meant and answer in options:  # The answer is given as a letter.
        meant = [answer]
    stray = getattr(sample, STRAY_KEY, None)
    remedy = Evidence(mend=_keying(sample, meant, rules)) if key is None else Evidence()
    if key is None and stray:
        message = f"The key {quoted(str(stray))} is not among the options."
        yield Flag(uid, "key not among the options", Severity.ERROR, message, remedy)
    elif key is None and not meant:
        message = f"The answer {quoted(answer)} is not among the options."
        yield Flag(uid, "key not among the options", Severity.ERROR, message, remedy)
    elif key is None:
        message = f"No option is keyed, though the answer {quoted(answer)} means option {meant[0]}."
        yield Flag(uid, "key not among the options", Severity.WARNING, message, remedy)
    elif meant and key not in meant:
        message = f"The key is {key} ({quoted(options[key])}), but the answer is option {meant[0]}."
        mend = Mend(options[meant[0]], Source.WRITTEN_ANSWER) if len(meant) == 1 else None
        yield Flag(uid, "key against answer", Severity.ERROR, message, Evidence(mend=mend))
    elif not meant and _is_another_term(answer, options[key], rules):
        message = (
            f"The key is {key} ({quoted(options[key])}), but the answer, {quoted(answer)}, is no option."
        )
        yield Flag(uid, "key against answer", Severity.WARNING, message)


def _keying(sample: Sample, meant: list[str], rules: Rules) -> Mend | None:
    """The option that means the written answer, or else that answer as one more, if it is like no other."""
    if len(meant) == 1:
        return Mend(sample.options[meant[0]], Source.WRITTEN_ANSWER)
    answer = sample.answer
    is_a_key = len(answer.strip("(). ")) <= 1 or answer == getattr(sample, STRAY_KEY, None)
    if (
        meant
        or is_a_key
        or not all(_is_another_term(answer, text, rules) for text in sample.options.values())
    ):
        return None
    return Mend(answer, Source.WRITTEN_ANSWER)


def _is_another_term(answer: str, keyed: str, rules: Rules) -> bool:
    """Not an explanation, a rounded number, a bare yes or no, or what a trap took out."""
    words = set(words_of(answer))
    return (
        len(words) <= rules["conflicts"]["short_answer_words"]
        and all(map(str.isalpha, words))
        and words.isdisjoint(("yes", "no", *words_of(keyed)))
        and canonical(keyed) not in ("yes", "no", "none of the above")
    )
