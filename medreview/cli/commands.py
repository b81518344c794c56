"""One function per command. Each imports its own workflow, so that none pays for another's libraries."""

import json
from argparse import Namespace
from collections.abc import Callable
from dataclasses import asdict

from medreview.cli import audit as audit_commands
from medreview.cli import generate as generate_commands
from medreview.cli import installation as installation_commands
from medreview.cli import rounds as round_commands
from medreview.cli import runs as run_commands
from medreview.cli import score as score_commands
from medreview.cli import served as served_commands
from medreview.cli.output import print_report, progress_line, warn


def _demo(options: Namespace) -> None:
    from medreview.demo.project import write_demo

    report = write_demo(options.to)
    print_report(options, report)


def _import(options: Namespace) -> None:
    from medreview.importing.job import ImportOptions, import_files

    how = ImportOptions(options.images, options.format, options.dataset, dict(options.map), options.skip_bad)
    with progress_line() as progress:
        reports = import_files(options.project, options.paths, how, progress)
    if options.json:
        print(
            json.dumps({"added": sum(each.added for each in reports), "datasets": list(map(asdict, reports))})
        )
    else:
        print(*(report.summary for report in reports), sep="\n")
    warn(*(note for report in reports for note in report.notes))
    warn(*(f"Skipped {problem}" for report in reports for problem in report.skipped))
    if missing := sum(report.images_missing for report in reports):
        warn(f"Images not found: {missing}. Their samples were imported, and say so in the window.")


def _samples(options: Namespace) -> None:
    from medreview.release.exporting import samples_as_they_came
    from medreview.store.project import Project

    with Project.open(options.project) as project:
        for sample in samples_as_they_came(project, options.dataset):
            print(json.dumps(sample.to_record(), ensure_ascii=False))


def _export(options: Namespace) -> None:
    from medreview.domain.outcome import Rule
    from medreview.release.exporting import export_test_set
    from medreview.store.project import Project

    if round_commands.asks_for_a_release(options):
        round_commands.release(options)
        return
    rule = Rule(options.rule or Rule.UNANIMOUS)
    how = {"format": options.format, "unreviewed": options.unreviewed}
    with Project.open(options.project) as project, progress_line() as progress:
        report = export_test_set(project, options.dir, rule, options.dataset, progress, **how)
    print_report(options, report)
    warn(*report.warnings)


def _find_images(options: Namespace) -> None:
    from medreview.importing.finding_images import find_images
    from medreview.store.project import Project

    with Project.open(options.project) as project, progress_line() as progress:
        report = find_images(project, options.dir, progress)
    print_report(options, report)


def _inspect(options: Namespace) -> None:
    from medreview.viewing.inspection import inspect_image

    facts = inspect_image(options.image, options.mask, options.series)
    print(json.dumps(facts, indent=None if options.json else 2, ensure_ascii=False))
    warn(*facts["warnings"])


def _snapshot(options: Namespace) -> None:
    from medreview.viewing.inspection import save_snapshot

    warnings = save_snapshot(
        options.image, options.out, options.mask, options.plane, options.at, options.series
    )
    print(json.dumps({"path": str(options.out), "warnings": warnings}) if options.json else options.out)
    warn(*warnings)


FEATURES = (
    generate_commands,
    audit_commands,
    run_commands,
    score_commands,
    served_commands,
    installation_commands,
)
COMMANDS: dict[str, Callable[[Namespace], None]] = {
    "demo": _demo,
    "import": _import,
    "samples": _samples,
    "export": _export,
    "decisions": round_commands.decisions,
    "assign": round_commands.assign,
    "merge": round_commands.merge,
    "agreement": round_commands.agreement,
    "find-images": _find_images,
    "inspect": _inspect,
    "snapshot": _snapshot,
    **{name: run for feature in FEATURES for name, run in feature.COMMANDS.items()},
}
