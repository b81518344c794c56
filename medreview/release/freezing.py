"""Freezes a test set with its development split and report, and writes a frozen one again."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import TypeAdapter

from medreview.domain.correction import corrected
from medreview.domain.errors import MedReviewError
from medreview.domain.outcome import BY_EVIDENCE, BY_READ, Rule
from medreview.domain.progress import Progress, no_progress
from medreview.formats.questions.checking import checked
from medreview.formats.questions.reading import ImportOptions, converted_batches
from medreview.formats.writers import native
from medreview.formats.writers.curated_set import CuratedSet, Exported
from medreview.imaging.outgoing.blackouts import Blackouts
from medreview.importing.job import question_files
from medreview.release.croissant import croissant
from medreview.release.development import unique_id, write_development
from medreview.release.export_folder import check_place
from medreview.release.export_formats import format_named, write_format
from medreview.release.exporting import BOX_FRAME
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
from medreview.release.source_splits import in_source_training
from medreview.release.splitting import SHARED, split
from medreview.release.standing_edits import edits_named, standing_edits
from medreview.rounds.ledger import Ledger
from medreview.runtime.thread_tuning import as_background_work
from medreview.runtime.unfinished_folder import files_in, put_in_place, unfinished_folder
from medreview.store.dataset import EMBEDDED
from medreview.store.project import Project

_MANIFEST = TypeAdapter(Manifest)
_OFFER = (
    "To keep the source's training split out of the test set, freeze another release. Tick “Leave them out "
    "of the test set” on the Release tab, or add --without-source-training."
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


def release(
    project: Project,
    folder: Path,
    name: str | None = None,
    settings: ReleaseSettings | None = None,
    progress: Progress = no_progress,
    format: str = "medreview",
) -> ReleaseReport:
    """A name that is taken is written again as it was. With no name, the next of v1, v2… is used."""
    format, names, folder = format_named(format), project.releases.names(), folder.resolve()
    name = (name or "").strip() or next(f"v{n}" for n in count(1) if f"v{n}" not in names)
    is_new = name not in names
    with as_background_work(), TemporaryDirectory(prefix="medreview-") as scratch:
        if is_new:
            manifest = _freeze(project, name, settings or ReleaseSettings(), Path(scratch), progress)
        else:
            manifest = frozen(project, name)
        if settings not in (None, manifest.settings):
            raise MedReviewError(f"The release {name!r} is frozen with other settings. Choose another name.")
        with unfinished_folder(folder) as staging:
            not_held = _write(project, manifest, folder, staging, format, progress)
            files = files_in(staging)
            check_place(project, folder, files, manifest.settings.training)
            if is_new:
                project.releases.add(name, _MANIFEST.dump_python(manifest, mode="json"))
            put_in_place(staging, folder, files)
    summary, listed = manifest.summary, [file for file in files if not file.startswith("images/")]
    warnings = summary["warnings"] + not_held
    if is_new and summary["source_training"]["in_test"]:
        warnings.append(_OFFER)
    if not is_new:
        warnings += held_since_freezing(project, manifest, progress)
    held = {why: count for why, count in summary["kept_from_development"].items() if why != SHARED}
    unread = len(manifest.settled_by_evidence().intersection(each.number for each in manifest.test))
    return ReleaseReport(
        name, is_new, summary["test"], summary["development"], listed, warnings, held, unread
    )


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
    return compare(frozen(project, earlier), frozen(project, later), project.samples.lineage().origin)


def _freeze(
    project: Project, name: str, settings: ReleaseSettings, scratch: Path, progress: Progress
) -> Manifest:
    from medreview.release.report import summary_and_report

    if any(limit is not None and limit < 1 for limit in (settings.size, settings.per_patient)):
        raise MedReviewError("The size and the cap per patient must be 1 or more.")
    ledger = Ledger(project, settings.dataset)
    training = list({each for path in settings.training for each in _shown_in(Path(path), scratch, progress)})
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
    summary, report = summary_and_report(name, ledger, settings, chosen, eligibility.settlement)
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


def _write(
    project: Project, manifest: Manifest, folder: Path, staging: Path, format: str, progress: Progress
) -> list[str]:
    """Returns warnings, such as what the format could not hold."""
    entries = {each.number: each for each in manifest.test}
    by_evidence = manifest.settled_by_evidence()

    def fetch(numbers: Sequence[int]) -> Iterator[Exported]:
        for stored in project.samples.each(numbers):
            entry = entries[stored.number]
            sample = corrected(stored.sample, entry.correction).replace(id=entry.id)
            yield Exported(stored, sample, BY_EVIDENCE if stored.number in by_evidence else BY_READ)

    def write_text(name: str, text: str) -> None:
        (staging / name).write_text(text, encoding="utf-8", newline="\n")

    edits = edits_named(project, manifest.edited_masks)
    blackouts = Blackouts(project.pictures.blackouts())
    curated = CuratedSet(folder, staging, project.samples, list(entries), fetch, blackouts, edits=edits)
    curated.images_as_they_came = manifest.images_as_they_came
    curated.says_verified_by = manifest.by_evidence is not None
    warnings = []
    if format != "medreview":
        warnings = write_format(format, curated, project.id, progress)
    if {"test.jsonl", "test.csv", "development.jsonl"}.intersection(files_in(staging)):
        raise MedReviewError(f"In the format {format!r}, a file would take a name that the release needs.")
    native.write(curated)
    write_development(
        staging / "development.jsonl", project.samples, manifest, curated.image_of, blackouts, progress
    )
    write_text("report.html", manifest.report)
    write_text("release.json", json.dumps(manifest.summary, indent=2, ensure_ascii=False) + "\n")
    sha256 = {file: _sha256(staging / file) for file in files_in(staging)}
    write_text("croissant.json", json.dumps(croissant(manifest, sha256), indent=2, ensure_ascii=False) + "\n")
    sha256["croissant.json"] = _sha256(staging / "croissant.json")
    write_text("SHA256SUMS", "".join(f"{sha256[file]}  {file}\n" for file in sorted(sha256)))
    lost = [f"The format {format} cannot hold {what}: {n} affected." for what, n in curated.not_held.items()]
    return warnings + lost + curated.warnings


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
