"""Options for generated questions, and where their keys go."""

from collections.abc import Iterable, Sequence
from string import ascii_uppercase

from medreview.domain.sample import Sample


def with_options(sample: Sample, texts: Sequence[str], right: int) -> Sample:
    options = dict(zip(ascii_uppercase, texts, strict=False))
    return sample.replace(options=options, key=ascii_uppercase[right])


def with_choices(sample: Sample, answer: str, distractors: Iterable[str], most: int = 4) -> Sample:
    """Takes distractors in order, without repeats, up to `most` options. The key is A until it is spread.

    A sample that has no answer yet gets this one.
    """
    distinct = {" ".join(answer.casefold().split()): answer}
    for text in distractors:
        if len(distinct) == most:
            break
        distinct.setdefault(" ".join(text.casefold().split()), text)
    if len(distinct) < 2:
        raise ValueError(f"the question {sample.id} has no distractor")
    return with_options(sample.replace(answer=sample.answer or answer), list(distinct.values()), 0)
