"""The commands that bring samples into a project, and write them out."""

import json
import shlex
from argparse import SUPPRESS, Namespace
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from medreview.cli.declaring import PROJECT, argument, command, dataset, group, mapping, number, path, switch
from medreview.cli.output import opened, print_report, print_result, progress_line, warn
from medreview.domain.errors import MedReviewError

if TYPE_CHECKING:
    from medreview.importing.job import ImportOptions, ImportReport

_RELEASE_SETTINGS = ("size", "per_patient", "seed", "training", "without_source_training", "real_names")
_STATEMENTS = ("licence", "citation", "source", "ethics")


@command(
    "import",
    "add samples, creating the project if need be",
    PROJECT,
    argument("paths", type=Path, nargs="+", metavar="PATH"),
    argument("--images", type=Path, metavar="DIR", help="where image paths start (default: beside PATH)"),
    argument("--format", metavar="NAME", help="default: recognised from the first record"),
    mapping("read our KEY from the file's FIELD, or from several joined by commas; KEY= reads it from none"),
    dataset("default: the file's name"),
    switch("--skip-bad", "leave out bad records, and list them"),
    argument("--replaces", metavar="DATASET", help="import the file as that dataset's next version"),
    switch("--dry-run", "with --replaces: say what would change, and store nothing"),
)
def import_samples(options: Namespace) -> None:
    from medreview.importing.job import ImportOptions, import_files

    how = ImportOptions(options.images, options.format, options.dataset, dict(options.map), options.skip_bad)
    likely = None
    if options.replaces is not None:
        reports = [_import_version(options, how)]
    elif options.dry_run:
        raise MedReviewError("--dry-run needs --replaces.")
    else:
        likely = _likely_replaced(options, how)
        with progress_line() as progress:
            reports = import_files(options.project, options.paths, how, progress)
    record = {"added": sum(each.added for each in reports), "datasets": list(map(asdict, reports))}
    print_result(options, record, "\n".join(report.summary for report in reports))
    warn(*(note for report in reports for note in report.warnings))
    warn(*(f"Skipped {problem}" for report in reports for problem in report.skipped))
    if missing := sum(report.images_missing for report in reports):
        warn(f"Images not found: {missing}. Their samples were imported, and say so in the window.")
    if likely and reports[0].added:
        warn(_version_hint(likely, reports[0].dataset))
    if options.dry_run:
        warn("Nothing was stored.")


def _import_version(options: Namespace, how: "ImportOptions") -> "ImportReport":
    from medreview.importing.versions.comparing import compare_version
    from medreview.importing.versions.report import report_of
    from medreview.importing.versions.storing import store_version

    if len(options.paths) > 1:
        raise MedReviewError("A new version is one file. Give only that with --replaces.")
    with (
        opened(options) as (project, progress),
        closing(compare_version(project, options.replaces, options.paths[0], how, progress)) as comparison,
    ):
        return report_of(comparison) if options.dry_run else store_version(comparison, progress)


def _likely_replaced(options: Namespace, how: "ImportOptions") -> str | None:
    from medreview.importing.versions.recognising import likely_replaced
    from medreview.store.project import Project

    if not options.project.is_file():
        return None
    with Project.open(options.project, leave_as_it_is=True) as project:
        return likely_replaced(project, options.paths, how)


def _version_hint(old: str, new: str) -> str:
    hint = (
        f"This file looks like a version of {old!r}, and its samples were added beside that one's. "
        f"To let it take their place and keep the reads, import it with --replaces {shlex.quote(old)}"
    )
    if new == old:
        return f"{hint}."
    return f"{hint}, and drop this copy with: fix --dataset {shlex.quote(new)} --drop."


@command("find-images", "look for the project's missing images under a folder", PROJECT, path("dir"))
def find_missing_images(options: Namespace) -> None:
    from medreview.importing.finding_images import find_images

    with opened(options) as (project, progress):
        report = find_images(project, options.dir, progress)
    print_report(options, report)


@command("samples", "print the samples as they came, as JSON Lines", PROJECT, dataset())
def samples(options: Namespace) -> None:
    from medreview.store.project import Project

    with Project.open(options.project) as project:
        for stored in project.samples.each(project.samples.numbers_as_imported(options.dataset)):
            sample = stored.sample.with_paths(stored.dataset.locate)
            print(json.dumps(sample.to_record(), ensure_ascii=False))


@command(
    "export",
    "write the test set",
    PROJECT,
    path("dir"),
    argument("--rule", choices=("unanimous", "majority"), help="default: unanimous"),
    argument(
        "--format",
        metavar="NAME",
        default="medreview",
        help="medreview (default), source, vlmevalkit, sharegpt, coco or parquet",
    ),
    switch("--unreviewed", "also the samples that nobody has judged"),
    group(
        "a release",
        "Any of these freezes the test set, and adds a development split, a report and checksums.",
        argument(
            "--release", metavar="NAME", help="default: v1, v2...; a name that is taken is written again"
        ),
        number("--size", "balanced over task, modality and answer"),
        number("--per-patient", "at most so many samples of one patient"),
        number("--seed"),
        argument(
            "--training", type=Path, action="append", metavar="FILE", help="questions whose patients to avoid"
        ),
        argument(
            "--without-source-training",
            action="store_true",
            default=None,
            help="keep samples of the source's own training split out of the test set",
        ),
        argument("--real-names", action="store_true", default=None, help="name the readers in the report"),
        argument("--compare", metavar="NAME", help="say what changed since that release"),
        argument(
            "--with-images", action="store_true", default=None, help="copy the images in, to stand alone"
        ),
        argument("--preview", action="store_true", default=None, help="print the report, and write nothing"),
    ),
    group(
        "a release's dataset card",
        "The project remembers each of these for the next release. An empty text removes it.",
        argument("--licence", metavar="TEXT", help="such as 'CC BY 4.0'"),
        argument("--license", dest="licence", help=SUPPRESS),
        argument("--citation", metavar="TEXT"),
        argument("--source", metavar="TEXT", help="where the images and questions come from"),
        argument("--ethics", metavar="TEXT", help="approval and consent"),
    ),
    dataset(),
)
def export(options: Namespace) -> None:
    from medreview.domain.outcome import Rule
    from medreview.release.exporting import export_test_set

    of_a_release = (*_RELEASE_SETTINGS, *_STATEMENTS, "release", "compare", "with_images", "preview")
    if any(getattr(options, flag) is not None for flag in of_a_release):
        _release(options)
        return
    rule = Rule(options.rule or Rule.UNANIMOUS)
    how = {"format": options.format, "unreviewed": options.unreviewed}
    with opened(options) as (project, progress):
        report = export_test_set(project, options.dir, rule, options.dataset, progress, **how)
    print_report(options, report)


def _release(options: Namespace) -> None:
    from medreview.release.freezing import compare_releases, frozen, preview_release, release
    from medreview.release.manifest import given_settings

    if options.unreviewed:
        raise MedReviewError(
            "A release keeps unreviewed samples in its development split. Drop --unreviewed."
        )
    flags = {flag: getattr(options, flag) for flag in (*_RELEASE_SETTINGS, "dataset", "rule")}
    settings, statements = given_settings(**flags), {name: getattr(options, name) for name in _STATEMENTS}
    if options.preview:
        if options.compare:
            raise MedReviewError("Only a frozen release can be compared. Drop --preview or --compare.")
        with opened(options) as (project, progress):
            preview = preview_release(project, options.release, settings, progress, statements=statements)
        print_report(options, preview)
        return
    how = {"format": options.format, "with_images": options.with_images, "statements": statements}
    with opened(options) as (project, progress):
        if options.compare:
            frozen(project, options.compare)  # A wrong name is refused before anything is frozen.
        report = release(project, options.dir, options.release, settings, progress, **how)
        record, text = asdict(report), str(report)
        if options.compare:
            changes = compare_releases(project, options.compare, report.release)
            record["comparison"] = asdict(changes)
            text += f"\n{changes}"
    print_result(options, record, text)
    warn(*report.warnings)
