"""Freezes a test set with its development split and report, and writes a frozen one again."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import TypeAdapter

from medreview.domain.errors import MedReviewError
from medreview.domain.outcome import BY_EVIDENCE, Rule
from medreview.domain.progress import Progress, no_progress
from medreview.domain.wording import counted
from medreview.formats.questions.checking import checked
from medreview.formats.questions.reading import ImportOptions, converted_batches
from medreview.importing.job import question_files
from medreview.release.development import unique_id
from medreview.release.export_folder import check_place, leftover_warnings
from medreview.release.export_formats import format_named
from medreview.release.exporting import BOX_FRAME, refuse_to_export_a_packet
from medreview.release.graders_answers import graders_answers
from medreview.release.holding_back import export_eligibility, held_since_freezing
from medreview.release.leakage import PatientImages
from medreview.release.manifest import (
    FrozenSample,
    Manifest,
    ReleaseComparison,
    ReleaseSettings,
    compare,
    packed,
)
from medreview.release.publication import Publication, remember_publication, remembered_publication
from medreview.release.report_text import report_text
from medreview.release.row_reviews import row_reviews
from medreview.release.similar_images import SIMILAR
from medreview.release.source_splits import in_source_training
from medreview.release.splitting import SHARED, split
from medreview.release.standing_edits import standing_edits
from medreview.rounds.ledger import Ledger
from medreview.runtime.thread_tuning import as_background_work
from medreview.runtime.unfinished_folder import files_in, put_in_place, unfinished_folder
from medreview.store.dataset import EMBEDDED
from medreview.store.project import Project

Statements = Mapping[str, str | None]  # By field of `Publication`. One not given is as the project remembers.
_MANIFEST = TypeAdapter(Manifest)
_OFFER = (
    "To keep the source's training split out of a test set, tick “Leave them out of the test set” on the "
    "Release step before you freeze it, or add --without-source-training."
)


@dataclass(frozen=True)
class ReleaseReport:
    release: str
    is_new: bool
    exported: int
    development: int
    files: list[str]
    warnings: list[str]
    held_back: dict[str, int]  # From both splits, as rejected or unsound, by the reason why.
    by_evidence: int = 0  # Those of the test set that nobody read.

    def __str__(self) -> str:
        done = "Froze" if self.is_new else "Wrote again, as it was frozen,"
        sizes = f"Test set: {self.exported}. Development split: {self.development}."
        held = [f"Held back {count}: {why}." for why, count in self.held_back.items()]
        lines = [f"{done} release {self.release}. {sizes}"]
        if self.by_evidence:
            read = self.exported - self.by_evidence
            lines.append(
                f"In the test set, read: {read}. Settled by evidence, and not read: {self.by_evidence}."
            )
        return "\n".join([*lines, *held])


@dataclass(frozen=True)
class ReleasePreview:
    release: str
    is_new: bool
    exported: int
    development: int
    left_out: dict[str, int]  # Of the test set, by the reason why.
    held_back: dict[str, int]
    warnings: list[str]
    report: str  # As plain text.

    def __str__(self) -> str:
        state = "would hold" if self.is_new else "is frozen, and holds"
        lines = [
            f"Nothing was written. Release {self.release} {state} {counted(self.exported, 'test sample')}, "
            f"and {self.development:,} for development."
        ]
        lines += [f"Held back {count:,}: {why}." for why, count in self.held_back.items()]
        return "\n".join([*lines, "", self.report])


def release(
    project: Project,
    folder: Path,
    name: str | None = None,
    settings: ReleaseSettings | None = None,
    progress: Progress = no_progress,
    format: str = "medreview",
    *,
    with_images: bool | None = None,
    statements: Statements | None = None,
) -> ReleaseReport:
    """A name that is taken is written again as it was. With no name, the next of v1, v2… is used."""
    from medreview.release.writing import check_card_is_ours, stale_tables, write_release  # Slow to load.

    format, folder = format_named(format), folder.resolve()
    with as_background_work():
        manifest, is_new = _manifest(project, name, settings, statements, progress)
        if is_new:
            manifest = replace(manifest, with_images=bool(with_images))
        if with_images is None:
            with_images = manifest.with_images
        if with_images and not manifest.publication:
            raise MedReviewError(
                f"An earlier version of MedReview froze {manifest.name!r}, so it cannot take its images. "
                "Freeze a new release."
            )
        with unfinished_folder(folder) as staging:
            as_frozen = project.as_frozen(manifest.name)
            warnings = write_release(as_frozen, manifest, folder, staging, format, with_images, progress)
            files = files_in(staging)
            check_place(project, folder, files, manifest.settings.training)
            check_card_is_ours(folder, staging)
            if is_new:
                project.releases.add(manifest.name, _MANIFEST.dump_python(manifest, mode="json"))
            for stale in stale_tables(folder, files):
                stale.unlink()
            put_in_place(staging, folder, files)
    if is_new and manifest.publication:
        remember_publication(project, manifest.publication)
    if with_images:
        warnings += leftover_warnings(folder, files)
    summary = manifest.summary
    return ReleaseReport(
        manifest.name,
        is_new,
        summary["test"],
        summary["development"],
        [file for file in files if not file.startswith("images/")],
        summary["warnings"] + warnings + _advice(project, manifest, is_new, progress),
        _held_back(manifest),
        len(manifest.settled_by_evidence().intersection(each.number for each in manifest.test)),
    )


@as_background_work()
def preview_release(
    project: Project,
    name: str | None = None,
    settings: ReleaseSettings | None = None,
    progress: Progress = no_progress,
    *,
    statements: Statements | None = None,
) -> ReleasePreview:
    """What `release` would freeze, or has frozen under that name."""
    manifest, is_new = _manifest(project, name, settings, statements, progress)
    summary, left_out = manifest.summary, Counter[str]()
    unstated = manifest.publication.warnings() if manifest.publication else []
    for step in summary["steps"]:
        left_out.update(step["left_out"])
    return ReleasePreview(
        manifest.name,
        is_new,
        summary["test"],
        summary["development"],
        dict(left_out),
        _held_back(manifest),
        summary["warnings"] + _advice(project, manifest, is_new, progress) + unstated,
        report_text(manifest.report),
    )


def _manifest(
    project: Project,
    name: str | None,
    settings: ReleaseSettings | None,
    statements: Statements | None,
    progress: Progress,
) -> tuple[Manifest, bool]:
    """The release of that name, and whether it is new. A new one is not yet stored."""
    names = project.releases.names()
    name = (name or "").strip() or next(f"v{n}" for n in count(1) if f"v{n}" not in names)
    if name not in names:
        publication = remembered_publication(project).with_statements(statements or {})
        return _freeze(project, name, settings or ReleaseSettings(), publication, progress), True
    manifest = frozen(project, name)
    stated = manifest.publication or Publication()
    if settings not in (None, manifest.settings) or stated.with_statements(statements or {}) != stated:
        raise MedReviewError(f"The release {name!r} is frozen with other settings. Choose another name.")
    return manifest, False


def _advice(project: Project, manifest: Manifest, is_new: bool, progress: Progress) -> list[str]:
    """Warnings for the lead alone, which the report does not hold."""
    if not is_new:
        return held_since_freezing(project, manifest, progress)
    return [_OFFER] if manifest.summary["source_training"]["in_test"] else []


def _held_back(manifest: Manifest) -> dict[str, int]:
    return {
        why: count
        for why, count in manifest.summary["kept_from_development"].items()
        if why not in (SHARED, SIMILAR)
    }


@as_background_work()
def source_training_count(project: Project, dataset: str | None, rule: Rule) -> tuple[int, int]:
    """How many accepted or corrected samples their source marks for training, and out of how many."""
    kept = [n for n, each in Ledger(project, dataset).outcomes(rule).items() if each.is_passed]
    return len(in_source_training(project, kept)), len(kept)


def frozen(project: Project, name: str) -> Manifest:
    if (stored := project.releases.manifest(name)) is None:
        known = ", ".join(project.releases.names()) or "none"
        raise MedReviewError(f"There is no release {name!r}. This project has: {known}.")
    return _MANIFEST.validate_python(stored)


def compare_releases(project: Project, earlier: str, later: str) -> ReleaseComparison:
    return compare(frozen(project, earlier), frozen(project, later), project.samples.lineage().first)


def _freeze(
    project: Project, name: str, settings: ReleaseSettings, publication: Publication, progress: Progress
) -> Manifest:
    from medreview.release.report import summary_and_report

    refuse_to_export_a_packet(project)
    if any(limit is not None and limit < 1 for limit in (settings.size, settings.per_patient)):
        raise MedReviewError("The size and the cap per patient must be 1 or more.")
    ledger = Ledger(project, settings.dataset)
    with TemporaryDirectory(prefix="medreview-") as scratch:
        shown = (_shown_in(Path(path), Path(scratch), progress) for path in settings.training)
        training = list({each for in_file in shown for each in in_file})
        eligibility = export_eligibility(project, settings.rule, settings.dataset, progress)
        chosen = split(ledger, eligibility, settings, training, progress)
    if not chosen.test:
        causes = "; ".join(f"{n} {why}" for step in chosen.steps for why, n in step.left_out.items())
        raise MedReviewError(
            f"No sample can enter the test set, so nothing was released. Left out: {causes}."
        )
    taken: set[str] = set()
    test = []
    for number, dataset, sample_id, _ in project.samples.names([each.number for each in chosen.test]):
        new_id = unique_id(dataset.name, sample_id, number, taken)
        test.append(FrozenSample(number, new_id, chosen.outcomes[number].correction))
    read = ((number, chosen.outcomes[number]) for number in chosen.development if number in chosen.outcomes)
    reviewed = {number: (outcome.status, outcome.correction) for number, outcome in read}
    progress("Writing the report", 0, 0)
    released = [*(each.number for each in test), *chosen.development]
    accepted = graders_answers(project, chosen.outcomes, released)
    summary, report = summary_and_report(
        name, ledger, settings, publication, chosen, eligibility.settlement, accepted
    )
    summary["box_frame"] = BOX_FRAME
    by_evidence = packed(
        [number for number, each in chosen.outcomes.items() if each.verified_by == BY_EVIDENCE]
    )
    return Manifest(
        name,
        settings,
        test,
        packed(chosen.development),
        reviewed,
        summary,
        report,
        images_as_they_came=False,
        by_evidence=by_evidence,
        edited_masks=standing_edits(eligibility.settlement),
        publication=publication,
        reviews=row_reviews(ledger, chosen.outcomes, released),
        graders_answers=accepted,
    )


def _shown_in(path: Path, scratch: Path, progress: Progress) -> Iterator[PatientImages]:
    """Images that come inside the file are unpacked into the scratch folder, to be compared."""
    for file, name_in_tree in question_files(path):
        seen = set()
        with closing(converted_batches(file, ImportOptions(), name_in_tree, 1000)) as converted:
            for each in checked(converted):
                if each.bad:
                    raise each.bad[0]
                progress(f"Reading {file.name}", round(100 * each.share_read), 100)
                for name, data in each.batch.embedded.items():
                    (scratch / name).write_bytes(data)
                seen |= each.batch.image_paths()
        dataset = each.batch.dataset
        for patient, paths in seen:
            places = ((one, EMBEDDED.fullmatch(one)) for one in paths)
            files = (str(scratch / held[1]) if held else dataset.locate(one) for one, held in places)
            yield PatientImages(patient, tuple(files))
