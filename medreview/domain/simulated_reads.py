"""The demo's simulated readers give way to a person. A project without them never comes here."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from medreview.domain.decision import Decision, Kind
from medreview.domain.outcome import reports_an_identifier


def deciding_in_the_demo(newest: Sequence[Decision], simulated: Collection[str]) -> list[Decision]:
    """Of one sample's decisions, in the log's order. `simulated` holds those readers' ids.

    Where one person has judged it, their last verdict decides, even if they had seen the simulated reads or
    replies. Among several people the usual rules hold.
    """
    real = [each for each in newest if each.reader_id not in simulated]
    verdicts = [each for each in real if each.verdict and each.kind is not Kind.REPEAT]
    if not verdicts:
        return list(newest)
    if len({each.reader_id for each in verdicts}) > 1 or any(map(reports_an_identifier, real)):
        return real
    last = verdicts[-1]
    if last.kind is Kind.UNBLINDED:
        return [replace(last, kind=Kind.INDEPENDENT)]
    return [last]
