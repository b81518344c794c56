"""What a subtype works out, and how its numbers are worded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

YES_NO = {"Yes": r"^(yes|true|present)\b", "No": r"^(no|false|absent)\b"}


@dataclass(frozen=True)
class Answer:
    question: str
    value: float | str
    finding: str  # A clause with the measured values, for the last step and for a flag.
    convention: str = ""  # Follows the question.
    unit: str = ""  # Of a number: one of the tolerance table's, "count" or "slice".
    choices: Mapping[str, str] = field(default_factory=dict)  # Each option, with a pattern for its wordings.
    also: Sequence[float | str] = ()  # Right too, if the question does not state its convention.
    in_order: bool = False  # Distractors are the first choices, and not drawn from all.


def yes_or_no(
    question: str, is_so: object, finding: str, convention: str = "", choices: Mapping[str, str] = YES_NO
) -> Answer:
    return Answer(question, "Yes" if is_so else "No", finding, convention, choices=choices)


def shown(value: float, unit: str = "") -> str:
    decimals = 2 if unit == "ratio" or (unit in ("cm³", "%") and 0 < value < 1) else 1
    suffix = {"ratio": "", "%": "%"}.get(unit, f" {unit}")
    return f"{value:.{decimals}f}{suffix}".replace("-", "−").strip()


def counted(count: int, noun: str) -> str:
    return f"{count or 'no'} {noun}{'s' if count > 1 else ''}"
