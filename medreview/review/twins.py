"""Twins are shown once and take one verdict: which samples those are, and what each is given."""

import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace

from medreview.domain.correction import Correction, corrected, correction_between
from medreview.domain.decision import Decision
from medreview.domain.sample import Sample
from medreview.evidence.synonyms import spelling
from medreview.release.twins import twin_key
from medreview.stats.sampling import grouped
from medreview.store.samples import StoredSample

# "A and B", "option C" and "all of the above" mean something else when the options are in another order.
_POINTS_AT_OPTIONS = re.compile(
    r"\b[A-H] ?(?:and|or|&|,) ?[A-H]\b|(?i:option|answer|choice)\b.{0,8}\b[A-H]\b|\([A-H]\)"
    r"|(?i:of the above|options? above)"
)
_EVERY_OTHER_OPTION = re.compile(r"none of the above\W*", re.IGNORECASE)


def twins_among(
    texts: Iterable[tuple[int, str, str]], sample: Callable[[int], StoredSample]
) -> dict[int, list[int]]:
    """For each sample that has twins, the whole set. `texts` holds each number, question and answer."""
    asked = {number: (spelling(question), spelling(str(answer))) for number, question, answer in texts}
    twins: dict[int, list[int]] = {}
    for alike in grouped(asked, asked.get):
        if len(alike) == 1:
            continue
        for group in grouped(alike, lambda number: _all_that_is_judged(sample(number).sample)):
            if len(group) > 1:
                twins |= dict.fromkeys(group, group)
    return twins


def for_twin(decision: Decision, shown: StoredSample, twin: StoredSample) -> Decision:
    """It names the sample that was on screen, so that one look is never counted as two."""
    correction = _correction_for(twin.sample, shown.sample, decision.correction)
    return replace(
        decision.again(), sample_uid=twin.uid, twin_of=shown.uid, correction=correction, seconds=0.0
    )


def _all_that_is_judged(sample: Sample) -> Hashable:
    """A verdict also passes the masks, the trace and the boxes, so it holds only where they are the same."""
    evidence = sample.model_dump_json(include={"images", "trace", "regions", "other_answers"})
    options = [spelling(text) for text in sample.options.values()]
    if len(set(options)) == len(options) and not _depends_on_order(sample):
        return twin_key(sample), spelling(sample.answer), evidence
    return (
        twin_key(sample),
        spelling(sample.answer),
        evidence,
        tuple(options),
        tuple(sample.options),
        sample.right_letters,
    )


def _depends_on_order(sample: Sample) -> bool:
    texts = [sample.question, sample.answer, *sample.options.values(), *(step.text for step in sample.trace)]
    return any(_POINTS_AT_OPTIONS.search(text) and not _EVERY_OTHER_OPTION.fullmatch(text) for text in texts)


def _correction_for(twin: Sample, shown: Sample, correction: Correction) -> Correction:
    """The twin keeps the order of its options where it can, since models' replies name them by letter."""
    if not correction:
        return {}
    edited = corrected(shown, correction)
    if shown.keys and _spelt(twin) != _spelt(shown):  # It takes the order of the one shown.
        names = {*correction, "options", "key", "keys", "answer"}
        return correction_between(twin, twin.replace(**{name: getattr(edited, name) for name in names}))
    changed = {name: getattr(edited, name) for name in correction}
    if _spelt(twin) == _spelt(shown):
        return correction_between(twin, twin.replace(**changed))
    if edited.options.keys() != shown.options.keys() or _depends_on_order(edited):
        changed |= {"options": edited.options, "key": edited.key}
        return correction_between(twin, twin.replace(**changed))
    twins_letter = {text: letter for letter, text in _spelt(twin).items()}
    letters = {letter: twins_letter[text] for letter, text in _spelt(shown).items()}
    reworded = {
        letters[letter]: text for letter, text in edited.options.items() if text != shown.options[letter]
    }
    changed |= {"options": twin.options | reworded, "key": letters.get(edited.key or "")}
    return correction_between(twin, twin.replace(**changed))


def _spelt(sample: Sample) -> dict[str, str]:
    return {letter: spelling(text) for letter, text in sample.options.items()}
