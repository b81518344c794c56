"""How well a judge agrees with the clinicians who graded the same replies."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medreview.domain.correction import corrected
from medreview.domain.run import ReplyMark, Run, wording_of
from medreview.evidence.replies.reading import read_reply
from medreview.rounds.ledger import patient_or_scan
from medreview.stats.agreement import Floats, Sums, cohen_kappa, terms
from medreview.stats.intervals import Estimate, Resampled
from medreview.stats.sampling import grouped_by
from medreview.store.project import Project

_Pair = tuple[str, bool, bool]  # A sample's uid, the judge's grade and one clinician's.
# A pair falls in one cell of the 2 × 2 table. This is how many of the two chose wrong, and right.
_VOTES = np.array([(2, 0), (1, 1), (1, 1), (0, 2)], float)
NO_PAIRS = "No reply has been graded by both a judge and a clinician. Clinicians grade on the Models page."
HEADINGS = ("Judge", "On", "Pairs", "Agreement", "Cohen’s κ", "Gwet’s AC1", "Too lenient", "Too strict")


@dataclass(frozen=True)
class JudgeAgreement:
    judge: str
    on: str  # "answers", "steps" or "stages".
    pairs: int
    observed: Estimate
    cohen_kappa: Estimate
    gwet_ac1: Estimate
    too_lenient: int  # The judge passed what a clinician failed.
    too_strict: int

    @property
    def cells(self) -> tuple[object, ...]:
        figures = (self.observed.text(".0%"), self.cohen_kappa.text(), self.gwet_ac1.text())
        return (self.judge, self.on, self.pairs, *figures, self.too_lenient, self.too_strict)

    def __str__(self) -> str:
        figures = ", ".join(f"{name} {cell}" for name, cell in zip(HEADINGS[2:], self.cells[2:], strict=True))
        return f"{self.judge} against clinicians, on {self.on}: {figures}."


def judge_agreement(project: Project, runs: Sequence[Run]) -> list[JudgeAgreement]:
    """Each clinician's grade makes one pair with the judge's. The intervals resample patients."""
    marks = [mark for run in runs for mark in _marks(project, run)]
    grades = {(each.judge, each.sample_uid): each for run in runs for each in project.runs.grades(run.id)}
    numbers = project.samples.numbers_by_uid({mark.sample_uid for mark in marks})
    patients = {place.uid: patient_or_scan(place) for place in project.samples.places(list(numbers.values()))}
    replies = (reply for run in runs for reply in project.runs.replies(run.id))
    asked = {each.sample_uid: each.details.get("asked") or {} for each in replies}
    rekeyed = {uid for uid, correction in asked.items() if correction.keys() & {"answer", "key"}}
    found = []
    for judge in sorted({judge for judge, _ in grades}):
        pairs: dict[str, list[_Pair]] = {"answers": [], "steps": [], "stages": []}
        for mark in marks:
            if (grade := grades.get((judge, uid := mark.sample_uid))) and grade.correct is not None:
                # Grades against the original reference and a corrected one are not of the same thing.
                if mark.correct is not None and bool(mark.graded_against) == (uid in rekeyed):
                    pairs["answers"].append((uid, grade.correct, mark.correct))
                pairs["steps"] += [
                    (uid, grade.steps[n], mark.steps[n]) for n in mark.steps if n in grade.steps
                ]
                both = [key for key in mark.stages if key in grade.stages]
                pairs["stages"] += [(uid, grade.stages[key], mark.stages[key]) for key in both]
        found += [_agreement(judge, on, given, patients) for on, given in pairs.items() if given]
    return found


def _marks(project: Project, run: Run) -> list[ReplyMark]:
    """With a mark for each grade that a clinician gave to a reply's wording, and not to the reply itself."""
    marks = project.runs.marks(run.id)
    graded = {(mark.sample_uid, mark.reader_id) for mark in marks if mark.correct is not None}
    by_wording = grouped_by(project.runs.wording_grades(), lambda each: each.sample_uid)
    replies = {
        each.sample_uid: each for each in project.runs.replies(run.id) if each.sample_uid in by_wording
    }
    shared: dict[tuple[str, str], ReplyMark] = {}
    for stored in project.samples.each(list(project.samples.numbers_by_uid(replies).values())):
        reply = replies[stored.uid]
        asked = reply.details.get("asked") or {}
        sample = corrected(stored.sample, asked)
        against = sample.answer if asked.keys() & {"answer", "key"} else ""
        wordings = {wording_of(reply.text), wording_of(str(read_reply(reply, sample).value))}
        for grade in by_wording[stored.uid]:
            if grade.is_about(sample) and grade.wording in wordings:
                key = stored.uid, grade.reader_id
                shared[key] = ReplyMark(run.id, *key, correct=grade.correct, graded_against=against)
    return [*marks, *(mark for key, mark in shared.items() if key not in graded)]


def _agreement(judge: str, on: str, pairs: list[_Pair], patients: dict[str, str]) -> JudgeAgreement:
    cells = np.eye(4)[[2 * by_judge + by_clinician for _, by_judge, by_clinician in pairs]]
    resampled = Resampled(cells, np.unique([patients[uid] for uid, *_ in pairs], return_inverse=True)[1])

    def sums(table: Floats) -> Sums:
        return Sums(table @ terms(_VOTES))

    return JudgeAgreement(
        judge,
        on,
        len(pairs),
        resampled.estimate(lambda table: sums(table).observed()),
        resampled.estimate(lambda table: cohen_kappa(table.reshape(*table.shape[:-1], 2, 2))),
        resampled.estimate(lambda table: sums(table).gwet_ac1()),
        int(cells[:, 2].sum()),
        int(cells[:, 1].sum()),
    )
