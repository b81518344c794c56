"""A file that took the place of a dataset's earlier one, and what earlier reads say of its samples."""

from collections.abc import Sequence
from dataclasses import dataclass

from medreview.domain.correction import corrected
from medreview.domain.decision import Decision
from medreview.domain.outcome import Outcome, correctors
from medreview.domain.sample import Sample
from medreview.domain.stale_trace import stale_step

# What a verdict is about, besides the images. A sample's id and labels may change under a read.
JUDGED_FIELDS = (
    "question",
    "context",
    "options",
    "key",
    "keys",
    "answer",
    "other_answers",
    "trace",
    "regions",
)
NEW_VERSION = "new version"  # The finding that an audit is older than its dataset's version.


@dataclass(frozen=True)
class Version:
    number: int  # Counted over the whole project.
    dataset: str
    file: str
    made_at: str
    unchanged: int
    changed: int
    new: int
    removed: int


def asks_the_same(first: Sample, second: Sample) -> bool:
    """Whether a model is sent the same, given the same images."""

    def asked(sample: Sample) -> object:
        prompts = [each for each in sample.regions if each.role == "prompt"]
        return sample.question, sample.context, sample.options, prompts

    return asked(first) == asked(second)


def reads_that_pass(
    new: Sample, old: Sample, outcome: Outcome, standing: Sequence[Decision]
) -> list[Decision]:
    """The decisions on the old sample that passed the very text of the new one. Their images are the same."""
    if not outcome.is_passed or _judged(corrected(old, outcome.correction)) != _judged(new):
        return []
    authors = correctors(standing, outcome.correction)
    is_stale = any(stale_step(old, new, each.verdict) is not None for each in authors)
    return [] if is_stale and not any(each.trace_kept for each in authors) else authors


def _judged(sample: Sample) -> object:
    """Spacing does not count, and nor does the letter case of a word such as "Yes"."""
    tidy = sample.replace(
        question=_tidy(sample.question),
        answer=_tidy(sample.answer),
        options={letter: _tidy(text) for letter, text in sample.options.items()},
    )
    return [getattr(tidy, name) for name in JUDGED_FIELDS]


def _tidy(text: str) -> str:
    return " ".join(text.casefold().split())
