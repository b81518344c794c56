"""A measured answer and its options, made anew in the source's own unit and style."""

from dataclasses import replace
from random import Random

from medreview.domain.sample import Sample
from medreview.evidence.ct.answer import Answer
from medreview.evidence.ct.claims import agrees, worded_like
from medreview.evidence.ct.distractors import numbers_to_offer
from medreview.evidence.ct.scan import Scan
from medreview.evidence.none_of_the_above import rejects_the_others


def with_new_number(sample: Sample, answer: Answer, scan: Scan, is_moved: bool) -> Sample | None:
    """None where the source's wording or unit cannot be followed.

    The number takes the old key's letter, so keys stay as evenly spread as they were. Its rank among the
    options is drawn anew: among the old ones, a number that had shrunk would give itself away. Where
    only the key was wrong, or a count is on offer already, the key moves and the options stay.
    """
    if sample.key is None:
        text = worded_like(sample.answer, sample.question, answer)
        return sample.replace(answer=text) if text else None
    numbers = {letter: text for letter, text in sample.options.items() if not rejects_the_others(text)}
    fitting = [
        letter for letter, text in numbers.items() if agrees(text, sample.question, answer, scan.rules, True)
    ]
    is_whole = answer.unit in ("count", "slice")
    is_trap = sample.key not in numbers
    if fitting == [sample.key] or (len(fitting) == 1 and (is_whole or is_trap or not is_moved)):
        key = fitting[0]
        options = {key: numbers[key] if is_whole else worded_like(numbers[key], sample.question, answer)}
    elif is_trap:
        return None
    else:
        key = sample.key
        texts = _new_options(sample, answer, scan, len(numbers))
        options = dict(zip([key, *(letter for letter in numbers if letter != key)], texts, strict=True))
    worded = {letter: text for letter, text in options.items() if text}
    if len(set(worded.values())) < len(options):
        return None
    written = worded[key]
    if sample.answer != sample.given_answer and not is_trap:  # It has a wording of its own, or none.
        written = sample.answer and (worded_like(sample.answer, sample.question, answer) or written)
    return sample.replace(options=sample.options | worded, key=key, answer=written)


def _new_options(sample: Sample, answer: Answer, scan: Scan, count: int) -> list[str | None]:
    """The right one comes first. Whoever comes to the same answer gets the same options."""
    model = sample.given_answer
    value = float(answer.value)
    random = Random(f"{sample.id} {sample.question} {worded_like(model, sample.question, answer)}")
    right, *wrong = numbers_to_offer(value, answer.unit, scan.axial_slices, random, count)
    random.shuffle(wrong)
    offered = [right, *wrong]
    return [worded_like(model, sample.question, replace(answer, value=each), offered) for each in offered]
