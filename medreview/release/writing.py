"""Writes a release's files from its manifest."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from medreview.domain.correction import corrected
from medreview.domain.errors import MedReviewError
from medreview.domain.outcome import BY_EVIDENCE, BY_READ
from medreview.domain.progress import Progress
from medreview.formats.writers import native
from medreview.formats.writers.curated_set import CuratedSet, Exported
from medreview.imaging.outgoing.blackouts import Blackouts
from medreview.release.card import CARD, dataset_card
from medreview.release.croissant import croissant
from medreview.release.development import write_development
from medreview.release.export_formats import write_format
from medreview.release.graders_answers import with_graders_answers
from medreview.release.image_copies import ReleaseImages
from medreview.release.manifest import Manifest
from medreview.release.row_reviews import UNREVIEWED
from medreview.release.split_tables import write_tables
from medreview.release.standing_edits import edits_named
from medreview.runtime.unfinished_folder import files_in
from medreview.store.project import Project

_CHECKSUMS = "SHA256SUMS"
_OUR_FILES = {"test.jsonl", "test.csv", "development.jsonl"}
_FOR_PUBLISHING = {CARD, "test-split.parquet", "development-split.parquet"}


def write_release(
    project: Project,
    manifest: Manifest,
    folder: Path,
    staging: Path,
    format: str,
    with_images: bool,
    progress: Progress,
) -> list[str]:
    """Returns warnings, such as what the format could not hold."""

    def write_text(name: str, text: str) -> None:
        (staging / name).write_text(text, encoding="utf-8", newline="\n")

    blackouts = Blackouts(project.pictures.blackouts())
    images = ReleaseImages(staging, project.id, manifest.name, blackouts, progress) if with_images else None
    curated = _curated(project, manifest, folder, staging, blackouts, images)
    warnings = []
    if images:  # In the test set's order, whichever the format takes them in.
        for stored in project.samples.each(curated.numbers):
            for image in stored.sample.images:
                images(stored.dataset, image)
    if format != "medreview":
        warnings = write_format(format, curated, project.id, progress)
    needed = _OUR_FILES | _FOR_PUBLISHING if manifest.publication else _OUR_FILES
    if needed.intersection(files_in(staging)):
        raise MedReviewError(f"In the format {format!r}, a file would take a name that the release needs.")
    native.write(curated)
    write_development(
        staging / "development.jsonl", project.samples, manifest, curated.image_of, blackouts, progress
    )
    write_text("report.html", manifest.report)
    write_text("release.json", json.dumps(manifest.summary, indent=2, ensure_ascii=False) + "\n")
    if manifest.publication:
        write_tables(staging, manifest, with_images, progress)
        write_text(CARD, dataset_card(manifest, images))
    sha256 = {file: _sha256(staging / file) for file in files_in(staging)}
    described = croissant(manifest, sha256, with_images)
    write_text("croissant.json", json.dumps(described, indent=2, ensure_ascii=False) + "\n")
    sha256["croissant.json"] = _sha256(staging / "croissant.json")
    write_text(_CHECKSUMS, "".join(f"{sha256[file]}  {file}\n" for file in sorted(sha256)))
    lost = [f"The format {format} cannot hold {what}: {n} affected." for what, n in curated.not_held.items()]
    return list(dict.fromkeys(warnings + lost + curated.warnings + (images.warnings() if images else [])))


def check_card_is_ours(folder: Path, staging: Path) -> None:
    """Many folders have a README of their own, and a lead may have added to a card."""
    if not (staging / CARD).exists() or not (folder / CARD).is_file():
        return
    present = _sha256(folder / CARD)
    if present != _sha256(staging / CARD) and not _was_written(folder, CARD):
        raise MedReviewError(
            f"The dataset card would replace {folder / CARD}, which was written or edited by hand. "
            "Choose another folder."
        )


def stale_tables(folder: Path, files: Sequence[str]) -> list[Path]:
    """An earlier release's development split may hold this one's test patients."""
    stale = sorted(_FOR_PUBLISHING.difference(files))
    return [folder / file for file in stale if (folder / file).is_file() and _was_written(folder, file)]


def _was_written(folder: Path, file: str) -> bool:
    """By the last release in this folder, and not changed since."""
    line = f"{_sha256(folder / file)}  {file}".encode()
    return (folder / _CHECKSUMS).is_file() and line in (folder / _CHECKSUMS).read_bytes().splitlines()


def _curated(
    project: Project,
    manifest: Manifest,
    folder: Path,
    staging: Path,
    blackouts: Blackouts,
    images: ReleaseImages | None,
) -> CuratedSet:
    entries = {each.number: each for each in manifest.test}
    by_evidence = manifest.settled_by_evidence()

    def fetch(numbers: Sequence[int]) -> Iterator[Exported]:
        for stored in project.samples.each(numbers):
            entry = entries[stored.number]
            sample = corrected(stored.sample, entry.correction).replace(id=entry.id)
            sample = with_graders_answers(sample, manifest.graders_answers.get(stored.number, ()))
            yield Exported(stored, sample, BY_EVIDENCE if stored.number in by_evidence else BY_READ)

    curated = CuratedSet(
        folder,
        staging,
        project.samples,
        list(entries),
        fetch,
        blackouts,
        images_as_they_came=manifest.images_as_they_came,
        says_verified_by=manifest.by_evidence is not None,
        edits=edits_named(project, manifest.edited_masks),
        copy_image=images,
        salt=project.id if images else "",
    )
    if manifest.publication:
        curated.with_review = lambda number, row: manifest.reviews.get(number, UNREVIEWED).added_to(row)
    return curated


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
