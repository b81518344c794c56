"""What a machine makes of a sample. It is never a verdict."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from medreview.domain.verdict import Reason, Verdict

# Sources of flags. What comes from readers or from models' replies would unblind an independent read.
AUDIT, READERS, MODELS = "audit", "readers", "models"
CORRECTIONS = "corrections"  # How the audit's flags change once readers' corrections are applied.
UNBLINDING = (READERS, MODELS, CORRECTIONS)
WRONG_MASK = "wrong mask"
PLUGIN_MARK = " (plug-in)"  # It ends the name of every check from another package.


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"  # No doubt: the check had evidence, and it agrees or only informs.


class Source(StrEnum):
    """What tells a check the right answer. The values are stored in projects."""

    MASKS = "masks"
    BOXES = "boxes"
    REPORTS = "reports"
    WRITTEN_ANSWER = "written answer"


@dataclass(frozen=True)
class Mend:
    """The answer that would mend a fault. `edits.set_answer` makes the options and the key follow it."""

    answer: str  # An option's own text if one says it, and otherwise worded as the sample's answer is.
    source: Source
    reason: Reason = Reason.WRONG_ANSWER


@dataclass(frozen=True)
class Evidence:
    """What a click on the flag opens, and what it makes of the answer."""

    image: int | None = None
    region: int | None = None  # An index into the sample's regions.
    structures: tuple[str, ...] = ()  # Names of that image's masks. The first is shown.
    sentence: str | None = None  # As it stands in that image's report.
    others: tuple[str, ...] = ()  # Uids of the samples that it conflicts with.
    label: Verdict | None = None  # How the evidence bears on the answer.
    made_by: dict[str, Any] = field(default_factory=dict)  # If model-labelled: model, prompt and settings.
    mend: Mend | None = None  # Of the sample as it came.
    surplus_option: str | None = None  # The letter of an option whose deletion would mend the fault.
    new_question: str | None = None  # The wording that would mend the fault.

    @property
    def has_remedy(self) -> bool:
        return bool(self.mend or self.surplus_option or self.new_question)

    def without_remedy(self) -> "Evidence":
        return replace(self, mend=None, surplus_option=None, new_question=None)


@dataclass(frozen=True)
class Flag:
    sample_uid: str
    check: str
    severity: Severity
    message: str  # One sentence.
    evidence: Evidence = field(default_factory=Evidence)

    @property
    def is_doubt(self) -> bool:
        return self.severity is not Severity.NOTE


@dataclass(frozen=True)
class Finding:
    """About a whole dataset."""

    check: str
    severity: Severity
    message: str
    figures: dict[str, Any] = field(default_factory=dict)
    samples: tuple[str, ...] = ()  # Uids.
