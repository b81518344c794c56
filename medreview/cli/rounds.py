"""The study lead's commands for handing samples out, and taking the readers' work in."""

from argparse import ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from medreview.cli.declaring import (
    PROJECT,
    any_number,
    argument,
    command,
    dataset,
    from_flags,
    number,
    path,
    switch,
)
from medreview.cli.output import opened, print_report, print_result
from medreview.domain.errors import MedReviewError

if TYPE_CHECKING:
    from medreview.rounds.planning import Panellist


@command(
    "decisions", "take in a table of sample, reader, verdict and note", PROJECT, path("table"), dataset()
)
def decisions(options: Namespace) -> None:
    from medreview.rounds.verdict_tables import import_verdicts

    with opened(options) as (project, _):
        report = import_verdicts(project, options.table, options.dataset)
    print_report(options, report)


def _words(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]


def _readers(text: str) -> list["Panellist"]:
    from medreview.rounds.planning import Panellist

    try:
        return [Panellist.from_text(word) for word in _words(text)]
    except MedReviewError as error:
        raise ArgumentTypeError(str(error)) from error


@command(
    "assign",
    "plan a round, and write one blinded packet per reader",
    PROJECT,
    argument(
        "--readers", type=_readers, required=True, metavar="A,B,C", help="each as NAME or NAME:ROLE:YEARS"
    ),
    argument("--out", type=Path, required=True, metavar="DIR"),
    switch("--evidence", "ask for each case's masks and findings to be checked, in place of reads"),
    number("--size", "draw so many samples at random, or cases with --evidence (default: all)"),
    number("--suspects", "the N most suspect samples; with --size, that many more at random", least=1),
    argument("--task", metavar="NAME", help="only the unread samples of this task"),
    argument(
        "--blind-share",
        type=any_number,
        metavar="SHARE",
        help="of the samples that evidence settles, the fraction that is handed out too (default: 0.1)",
    ),
    argument("--stratify", choices=("task", "modality", "anatomy"), help="keep its shares in the draw"),
    number("--seed", default=0),
    number("--reads", "readers per sample (default: all)"),
    argument(
        "--repeats", type=any_number, default=0.0, metavar="SHARE", help="hidden repeats, as a fraction of 1"
    ),
    argument(
        "--practice", type=_words, default=[], metavar="ID,ID", help="samples to read first, and not to count"
    ),
    argument("--instructions", type=Path, metavar="FILE", help="UTF-8 text for the readers"),
    switch("--answer-first", "readers answer before they see the answer"),
    switch("--show-flags", "put the automatic checks' flags in the packets"),
    switch("--with-images", "copy the images to DIR, with their headers stripped"),
    dataset(),
)
def assign(options: Namespace) -> None:
    from medreview.checking.handing_out import hand_out
    from medreview.rounds import assigning

    with opened(options) as (project, progress):
        plan = from_flags(
            assigning.Plan,
            options,
            reads_per_sample=options.reads,
            practice=assigning.practice_cases(project, options.practice, options.dataset),
            instructions=_text_in(options.instructions) if options.instructions else "",
        )
        if plan.suspects:
            from medreview.scoring.suspects import with_suspicion  # The scorers are slow to import.

            plan = with_suspicion(project, plan, progress)
        report = hand_out(project, plan, options.out, options.with_images, progress)
    print_report(options, report)


@command(
    "merge", "take in the readers' work", PROJECT, argument("packets", type=Path, nargs="+", metavar="PACKET")
)
def merge(options: Namespace) -> None:
    from medreview.rounds.merging import merge_packets

    with opened(options) as (project, progress):
        report = merge_packets(project, options.packets, progress)
    print_report(options, report)


@command("agreement", "print how far the readers agree", PROJECT, dataset())
def agreement(options: Namespace) -> None:
    from medreview.rounds.agreement.job import measure_agreement

    with opened(options) as (project, _):
        figures = measure_agreement(project, options.dataset)
    print_result(options, figures.to_record(), figures)


@command(
    "estimate",
    "estimate the share of wrong answers, and say what each task needs",
    PROJECT,
    argument(
        "--limit",
        type=any_number,
        metavar="SHARE",
        help="the share of wrong answers that a task may keep (default: the Overview's, at first 0.05)",
    ),
    dataset(),
)
def estimate(options: Namespace) -> None:
    from medreview.checking.updating import current_ledger
    from medreview.domain.outcome import Rule
    from medreview.rounds.estimating import job

    with opened(options) as (project, progress):
        ledger = current_ledger(project, Rule.UNANIMOUS, progress)
        found = job.estimate(ledger, Rule.UNANIMOUS, options.dataset, options.limit)
    print_result(options, found.to_record(), found)


def _text_in(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig").strip()
    except UnicodeDecodeError as error:
        raise MedReviewError(f"{file} is not UTF-8 text. Save it as plain text, in UTF-8.") from error
