"""How far the audit's flags and the models' replies speak against each sample's answer, in log odds."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from medreview.domain.flag import UNBLINDING, Severity
from medreview.domain.progress import Progress, no_progress
from medreview.rounds.planning import Plan
from medreview.scoring.analysis import Analysis
from medreview.scoring.consensus import votes
from medreview.scoring.results import ReplyStatus, Result, ScoredSample
from medreview.scoring.sources import runs_of
from medreview.stats.sampling import grouped
from medreview.store.project import Project

_OF_A_FLAG = {Severity.ERROR: 6.0, Severity.WARNING: 2.0}
_YES_OR_NO = ("yes", "no")


def with_suspicion(project: Project, plan: Plan, progress: Progress = no_progress) -> Plan:
    if not plan.suspects:
        return plan
    return replace(plan, suspicion=suspicion(project, plan.dataset, progress))


def suspicion(
    project: Project, dataset: str | None = None, progress: Progress = no_progress
) -> dict[int, float]:
    """By sample number. What readers said has no part in it, or the chances would depend on the reads."""
    scores: dict[int, float] = defaultdict(float)
    names = sorted({run.name for run in runs_of(project, dataset) if votes(run)})
    if names:
        analysis = Analysis(project, dataset, names, progress)
        for name in names:
            for number, weight in _weights(analysis.items, analysis.results[name]):
                scores[number] += weight / math.sqrt(len(names))  # Models share their mistakes.
    for doubted in project.flags.doubted(without=UNBLINDING).values():
        for number, severity in doubted.items():
            scores[number] += _OF_A_FLAG[severity]
    return dict(scores)


def _weights(items: Mapping[int, ScoredSample], results: Mapping[int, Result]) -> Iterator[tuple[int, float]]:
    """A reply weighs by how much more often the model gives that answer where it is the key than elsewhere.

    So one that always says yes, or always A, weighs nothing.
    """
    replies = [
        (items[number], result)
        for number, result in results.items()
        if number in items and result.status in (ReplyStatus.RIGHT, ReplyStatus.WRONG)
    ]
    for alike in grouped(replies, lambda each: _key(each[0]) in _YES_OR_NO or each[0].kind):
        keys = Counter(_key(item) for item, _ in alike)
        hits = Counter(_key(item) for item, result in alike if result.correct)
        false = Counter(_word(item, result.parsed.value) for item, result in alike if not result.correct)
        for item, result in alike:
            key = _key(item)
            if_right = (hits[key] + 0.5) / (keys[key] + 1)
            if_wrong = (false[key] + 0.5) / (len(alike) - keys[key] + 1)
            if if_right > if_wrong:
                odds = if_wrong / if_right if result.correct else (1 - if_wrong) / (1 - if_right)
                yield item.number, math.log(odds)


def _key(item: ScoredSample) -> str:
    return _word(item, item.reference.value)


def _word(item: ScoredSample, value: object) -> str:
    """Yes and no go by their text, whichever letter they have."""
    word = item.word_for(value)
    return word if word in _YES_OR_NO else str(value)
