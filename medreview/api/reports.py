"""What a chest report says, as the generator and the audit read it."""

from dataclasses import dataclass

from medreview.evidence import reports


@dataclass(frozen=True)
class Mention:
    """What one sentence says of one finding."""

    finding: str
    state: str  # present, absent, uncertain or unknown
    side: str | None  # The patient's: left, right or bilateral.
    change: str | None  # new, worsened, stable, improved or resolved
    sentence: str


def read_report(text: str) -> list[Mention]:
    """The findings that an English chest report names, in its order."""
    return [
        Mention(
            each.finding,
            each.state.value,
            each.side,
            each.change.value if each.change else None,
            each.sentence,
        )
        for each in reports.read_report(text)
    ]
