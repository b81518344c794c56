"""The study lead's commands, from handing samples out to releasing them."""

import json
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from medreview.cli.output import print_report, progress_line, warn
from medreview.domain.errors import MedReviewError

_RELEASE_SETTINGS = ("size", "per_patient", "seed", "training", "without_source_training", "real_names")


def decisions(options: Namespace) -> None:
    from medreview.rounds.verdict_tables import import_verdicts
    from medreview.store.project import Project

    with Project.open(options.project) as project:
        report = import_verdicts(project, options.table, options.dataset)
    print_report(options, report)
    warn(*report.warnings)


def assign(options: Namespace) -> None:
    from medreview.rounds import assigning
    from medreview.store.project import Project

    with Project.open(options.project) as project, progress_line() as progress:
        plan = assigning.Plan(
            [assigning.Panellist(*reader) for reader in options.readers],
            options.dataset,
            size=options.size,
            stratify=options.stratify,
            seed=options.seed,
            reads_per_sample=options.reads,
            repeats=options.repeats,
            practice=assigning.practice_cases(project, options.practice, options.dataset)
            if options.practice
            else (),
            instructions=_text_in(options.instructions) if options.instructions else "",
            answer_first=options.answer_first,
            show_flags=options.show_flags,
        )
        report = assigning.assign(project, plan, options.out, options.with_images, progress)
    print_report(options, report)
    warn(*report.warnings)


def merge(options: Namespace) -> None:
    from medreview.rounds.merging import merge_packets
    from medreview.store.project import Project

    with Project.open(options.project) as project, progress_line() as progress:
        report = merge_packets(project, options.packets, progress)
    print_report(options, report)


def agreement(options: Namespace) -> None:
    from medreview.rounds.agreement.job import measure_agreement
    from medreview.store.project import Project

    with Project.open(options.project) as project:
        figures = measure_agreement(project, options.dataset)
    print(json.dumps(figures.to_record()) if options.json else figures)


def asks_for_a_release(options: Namespace) -> bool:
    return any(getattr(options, flag) is not None for flag in (*_RELEASE_SETTINGS, "release", "compare"))


def release(options: Namespace) -> None:
    from medreview.domain.outcome import Rule
    from medreview.release import freezing as releasing
    from medreview.store.project import Project

    if options.unreviewed:
        raise MedReviewError(
            "A release keeps unreviewed samples in its development split. Drop --unreviewed."
        )
    given = {flag: getattr(options, flag) for flag in (*_RELEASE_SETTINGS, "dataset")}
    given["rule"] = options.rule and Rule(options.rule)
    given["training"] = options.training and tuple(str(path.resolve()) for path in options.training)
    given = {flag: value for flag, value in given.items() if value is not None}
    settings = releasing.ReleaseSettings(**given) if given else None
    with Project.open(options.project) as project, progress_line() as progress:
        earlier = options.compare and releasing.frozen(project, options.compare)
        report = releasing.release(project, options.dir, options.release, settings, progress, options.format)
        changes = releasing.compare_releases(project, earlier.name, report.release) if earlier else None
    if options.json:
        print(json.dumps(asdict(report) | ({"comparison": asdict(changes)} if changes else {})))
    else:
        print(*filter(None, (report, changes)), sep="\n")
    warn(*report.warnings)


def _text_in(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig").strip()
    except UnicodeDecodeError as error:
        raise MedReviewError(f"{path} is not UTF-8 text. Save it as plain text, in UTF-8.") from error
