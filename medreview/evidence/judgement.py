"""How an answer stands against the masks. The audit makes a flag of it, and evidence settles by it."""

from dataclasses import dataclass

from medreview.domain.flag import Mend, Severity
from medreview.domain.verdict import Verdict


@dataclass(frozen=True)
class Assessment:
    severity: Severity
    label: Verdict
    message: str  # A clause.
    mend: Mend | None = None

    @property
    def is_right(self) -> bool:
        return self.label is Verdict.CONSISTENT

    @property
    def is_sure(self) -> bool:
        """That it is right, or that it is wrong."""
        return self.label is not Verdict.UNCERTAIN
