"""Writes the test set: the accepted and corrected samples, and an account of the rest."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from medreview.domain.correction import corrected
from medreview.domain.decision import Decision
from medreview.domain.errors import MedReviewError
from medreview.domain.outcome import NOT_REVIEWED, Outcome, Rule, Status
from medreview.domain.progress import Progress, no_progress
from medreview.domain.round import HIDES_IDS
from medreview.formats.files.spreadsheet import write_csv
from medreview.formats.writers.curated_set import CuratedSet, Exported
from medreview.imaging.outgoing.blackouts import Blackouts
from medreview.release.development import unique_id
from medreview.release.export_folder import (
    check_not_a_moved_source,
    check_place,
    leftover_warnings,
    stale_files,
)
from medreview.release.export_formats import format_named, write_format
from medreview.release.fix_facts import FIX_COLUMNS, FIXES_FILE, changed_and_dropped, fix_rows
from medreview.release.graders_answers import graders_answers, with_graders_answers
from medreview.release.holding_back import SHOWS_IDENTIFIER, Eligibility, export_eligibility
from medreview.release.standing_edits import edits_named, standing_edits
from medreview.runtime.thread_tuning import as_background_work
from medreview.runtime.unfinished_folder import files_in, put_in_place, unfinished_folder
from medreview.stats.sampling import grouped_by
from medreview.store.project import Project

BOX_FRAME = (
    "Boxes are [x0, y0, x1, y1] on the upright picture (after its EXIF orientation is applied), or "
    "[i0, j0, k0, i1, j1, k1] on the volume's own voxel axes (DICOM slices sorted along their normal). "
    "0 is the outer edge of the first pixel."
)
_OUTCOME_COLUMNS = (
    "dataset",
    "id",
    "exported_as",
    "outcome",
    "why",
    "changed",
    "reasons",
    "notes",
    "verified_by",
)


@dataclass(frozen=True)
class ExportReport:
    exported: int
    accepted: int
    corrected: int
    left_out: dict[str, int]  # By the reason why.
    drafts: int  # Edits that no verdict has saved yet, and so are not in the export.
    not_held: dict[str, int] = field(default_factory=dict)  # What the format lacks, and in how many samples.
    files: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()  # Files of the folder's last export, which this one does not write.
    warnings: tuple[str, ...] = ()
    held_back: dict[str, int] = field(default_factory=dict)  # Those of `left_out` that would else have gone.
    by_evidence: int = 0  # Those of the accepted and corrected that nobody read.
    fixed: int = 0  # Those of the exported that a lead's fix changed.
    dropped: int = 0  # By a fix. They are in no other count.
    with_graders_answers: int = 0  # Those of the exported that gained an alternative in grading.

    def __str__(self) -> str:
        unreviewed = self.exported - self.accepted - self.corrected
        more = f", {unreviewed} not reviewed" if unreviewed else ""
        lines = [f"Exported {self.exported}: {self.accepted} accepted, {self.corrected} corrected{more}."]
        if self.by_evidence:
            lines.append(f"Of these, settled by their evidence and not read: {self.by_evidence}.")
        if self.fixed:
            lines.append(f"Changed by a fix, which is not a read: {self.fixed} of those exported.")
        if self.with_graders_answers:
            lines.append(
                "With an alternative that a grader of models' replies accepted, which is not a read: "
                f"{self.with_graders_answers}."
            )
        if self.dropped:
            lines.append(f"Dropped by a fix: {self.dropped}.")
        lines += [f"Held back {count}: {why}." for why, count in self.held_back.items()]
        others = Counter(self.left_out) - Counter(self.held_back)
        lines += [f"Left out {count}: {why}." for why, count in others.items()]
        lines += [
            f"This format cannot hold {what}: {count} affected." for what, count in self.not_held.items()
        ]
        if self.removed:
            names = [file for file in self.removed if not file.startswith("images/")]
            if len(names) < len(self.removed):
                names.append(f"{len(self.removed) - len(names):,} of its images")
            lines.append(f"Removed from the earlier export: {', '.join(names)}.")
        if self.drafts:
            lines.append(f"Drafts that wait for a verdict, and were not applied: {self.drafts}.")
        return "\n".join(lines)


def refuse_to_export_a_packet(project: Project) -> None:
    """One that hides its ids cannot tell its planted answers and repeats from the samples."""
    if project.packet and project.setting(HIDES_IDS):
        raise MedReviewError(
            f"{project.path.name} is a reader's packet. Merge it into the lead's project, and export that."
        )


def export_test_set(
    project: Project,
    folder: Path,
    rule: Rule = Rule.UNANIMOUS,
    dataset: str | None = None,
    progress: Progress = no_progress,
    *,
    format: str = "medreview",
    unreviewed: bool = False,
) -> ExportReport:
    """With `unreviewed`, samples that nobody has judged are written too, as they came."""
    refuse_to_export_a_packet(project)
    format_name = format_named(format)
    numbers = project.samples.numbers_as_imported(dataset)
    folder = folder.resolve()
    # Files take their place only when all are written, so a full disk spoils no earlier export.
    with as_background_work(), unfinished_folder(folder) as staging:
        eligibility = export_eligibility(project, rule, dataset, progress, passed_only=not unreviewed)
        selection = _Selection(project, eligibility, unreviewed, progress)
        write_csv(staging / "outcomes.csv", _OUTCOME_COLUMNS, selection.accounts(numbers))
        selection.graders_answers = graders_answers(project, eligibility.outcomes, selection.kept)
        fixed, dropped = changed_and_dropped(project, dataset)
        if fixed or dropped:
            write_csv(staging / FIXES_FILE, FIX_COLUMNS, fix_rows(project, dataset))
        edits = edits_named(project, standing_edits(eligibility.settlement))
        blackouts = Blackouts(project.pictures.blackouts())
        curated = CuratedSet(
            folder, staging, project.samples, selection.kept, selection.fetch, blackouts, edits=edits
        )
        plugin_warnings = write_format(format_name, curated, project.id, progress)
        files, kind = files_in(staging), {"format": format_name, "dataset": dataset}
        images = [file for file in files if file.startswith("images/")]
        stale = stale_files(project, folder, files, kind)
        warnings = [*plugin_warnings, *curated.warnings, *eligibility.remarks(selection.kept)]
        report = ExportReport(
            len(selection.kept),
            selection.statuses[Status.ACCEPTED],
            selection.statuses[Status.CORRECTED],
            dict(selection.left_out.most_common()),
            _waiting_drafts(project, numbers),
            dict(curated.not_held.most_common()),
            tuple(file for file in files if not file.startswith("images/")),
            tuple(stale),
            warnings=(*warnings, *leftover_warnings(folder, [*files, *stale])),
            held_back=dict(selection.held_back.most_common()),
            by_evidence=selection.by_evidence,
            fixed=len(fixed.intersection(selection.kept)),
            dropped=len(dropped),
            with_graders_answers=len(selection.graders_answers),
        )
        summary = asdict(report) | kind | {"rule": rule, "box_frame": BOX_FRAME, "images": images}
        del summary["warnings"]  # They name folders, for the sender alone.
        (staging / "summary.json").write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")
        files.append("summary.json")
        check_place(project, folder, files)
        check_not_a_moved_source(project, folder, files)
        for file in report.removed:
            (folder / file).unlink()
        put_in_place(staging, folder, files)
    return report


class _Selection:
    """Which samples are exported, under which ids, by the decisions that stood when it began."""

    def __init__(
        self, project: Project, eligibility: Eligibility, unreviewed: bool, progress: Progress
    ) -> None:
        self._samples, self._eligibility = project.samples, eligibility
        self._unreviewed, self._progress = unreviewed, progress
        voting = project.rounds.panel().voting(project.decisions.log())
        by_uid = grouped_by(voting, lambda each: each.sample_uid)
        self._decisions = {n: by_uid[uid] for uid, n in project.samples.numbers_by_uid(by_uid).items()}
        self._new_ids: dict[int, str] = {}
        self.kept: list[int] = []
        self.graders_answers: dict[int, list[str]] = {}
        self.by_evidence = 0
        self.statuses: Counter[Status] = Counter()
        self.left_out: Counter[str] = Counter()
        self.held_back: Counter[str] = Counter()

    def accounts(self, numbers: Sequence[int]) -> Iterator[dict[str, Any]]:
        """Makes the selection, and yields a row about each sample."""
        taken: set[str] = set()
        for done, (number, dataset, sample_id, _) in enumerate(self._samples.names(numbers)):
            if done % 1000 == 0:
                self._progress("Choosing the samples", done, len(numbers))
            account = {"dataset": dataset.name, "id": sample_id}
            outcome = self._eligibility.outcomes.get(number, NOT_REVIEWED)
            if number in self._decisions or outcome.correction:
                account |= _judgement(outcome, self._decisions.get(number, []))
            is_wanted = outcome.is_passed or (self._unreviewed and outcome == NOT_REVIEWED)
            why = self._eligibility.held.get(number)
            if why == SHOWS_IDENTIFIER:
                outcome = Outcome(Status.REJECTED, why)
            elif why and is_wanted:
                outcome = Outcome(Status.UNRESOLVED, why)
            self.statuses[outcome.status] += 1
            if is_wanted and not why:
                self.kept.append(number)
                self.by_evidence += outcome.by_evidence
                account["exported_as"] = unique_id(dataset.name, sample_id, number, taken)
                if account["exported_as"] != sample_id:
                    self._new_ids[number] = account["exported_as"]
            else:
                self.left_out[outcome.why] += 1
                if is_wanted:
                    self.held_back[outcome.why] += 1
            yield account | {
                "outcome": outcome.status,
                "why": outcome.why,
                "verified_by": outcome.verified_by,
            }

    def fetch(self, numbers: Sequence[int]) -> Iterator[Exported]:
        for done, stored in enumerate(self._samples.each(numbers)):
            if done % 100 == 0:
                self._progress("Exporting", done, len(numbers))
            outcome = self._eligibility.outcomes.get(stored.number, NOT_REVIEWED)
            sample = corrected(stored.sample, outcome.correction)
            sample = with_graders_answers(sample, self.graders_answers.get(stored.number, ()))
            if new_id := self._new_ids.get(stored.number):
                sample = sample.replace(id=new_id)
            yield Exported(stored, sample, outcome.verified_by)


def _judgement(outcome: Outcome, standing: list[Decision]) -> dict[str, str]:
    return {
        "changed": "; ".join(outcome.correction),
        "reasons": "; ".join(sorted({reason for decision in standing for reason in decision.reasons})),
        "notes": " | ".join(decision.note for decision in standing if decision.note),
    }


def _waiting_drafts(project: Project, numbers: list[int]) -> int:
    drafts = (project.decisions.drafts(reader.id) for reader in project.decisions.readers())
    uids = {uid for each in drafts for uid, draft in each.items() if draft.correction or draft.verdict}
    return len(set(project.samples.numbers_by_uid(uids).values()).intersection(numbers))
