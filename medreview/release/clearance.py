"""What may leave a project, and in which form. `release/holding_back.py` alone decides it."""

from collections.abc import Collection
from dataclasses import dataclass

from medreview.domain.outcome import Outcome


@dataclass(frozen=True)
class Clearance:
    """Samples go by their number."""

    outcomes: dict[int, Outcome]  # Of those that were reviewed, each with the correction to apply.
    held: dict[int, str]  # Those that no export may hold, each with the reason why.
    without_trace: set[int]
    passed_with_errors: set[int]

    def remarks(self, exported: Collection[int]) -> list[str]:
        """What else its reader should know of an export that holds these samples."""
        remarks = []
        if count := len(self.without_trace.intersection(exported)):
            remarks.append(
                f"Written without their trace: {count}. The answer was corrected, "
                "and no reader has said that the trace still holds."
            )
        if count := len(self.passed_with_errors.intersection(exported)):
            remarks.append(
                f"Written although the audit found an error, because readers passed them: {count}."
            )
        return remarks
