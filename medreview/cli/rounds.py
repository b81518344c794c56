"""The study lead's commands for handing samples out, and taking the readers' work in."""

from argparse import ArgumentTypeError, Namespace
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from medreview.cli.declaring import (
    PROJECT,
    any_number,
    argument,
    at_most_one,
    command,
    dataset,
    from_flags,
    group,
    number,
    path,
    switch,
)
from medreview.cli.output import opened, print_report, print_result, warn
from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress

if TYPE_CHECKING:
    from medreview.rounds.planning import Panellist, PlannedRound
    from medreview.store.project import Project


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
    switch("--whole-cases", "--size counts cases, and each comes with all its samples"),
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
        "--planted",
        type=any_number,
        metavar="SHARE",
        help="add answers that were made wrong on purpose, as a fraction of each reader's samples",
    ),
    argument(
        "--practice", type=_words, default=[], metavar="ID,ID", help="samples to read first, and not to count"
    ),
    argument("--instructions", type=Path, metavar="FILE", help="UTF-8 text for the readers"),
    switch("--answer-first", "readers answer before they see the answer"),
    switch("--show-flags", "put the automatic checks' flags in the packets"),
    switch("--with-images", "copy the images to DIR, with their headers stripped"),
    switch("--one-file", "put such copies inside each packet, as one file to send"),
    switch("--dry-run", "print the round's size and likely hours, and write nothing"),
    dataset(),
)
def assign(options: Namespace) -> None:
    from medreview.checking.handing_out import prepare_round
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
        options.with_images |= options.one_file
        report = _written(project, prepare_round(project, plan, progress), options, progress)
    print_report(options, report)


def _written(project: "Project", planned: "PlannedRound", options: Namespace, progress: Progress) -> object:
    from medreview.rounds.assigning import write_round
    from medreview.rounds.plan_size import size_of

    if options.dry_run:
        return size_of(project, planned)
    if options.out is None:
        raise MedReviewError("Say where to write the packet, with --out DIR.")
    return write_round(project, planned, options.out, options.with_images, progress)


@command(
    "rounds",
    "list the rounds and their progress, or change a reader or a round",
    PROJECT,
    at_most_one(
        argument("--rename", nargs=2, metavar=("OLD", "NEW"), help="packets that are out still merge"),
        argument("--set-aside", metavar="READER", help="their decisions stay in the log, and stop counting"),
        argument("--bring-back", metavar="READER", help="a reader who was set aside"),
        argument("--close", metavar="ROUND", help="the reads that came in decide"),
        argument("--cancel", metavar="ROUND", help="likewise, and it is no longer a random draw"),
        argument("--reopen", metavar="ROUND", help="a round that was closed or cancelled"),
        argument("--add", metavar="READER", help="a packet with a share of the round"),
        argument("--replace", nargs=2, metavar=("OLD", "NEW"), help="a packet with all that OLD was given"),
        argument("--hand-over", nargs=2, metavar=("OLD", "NEW"), help="a packet with what OLD left unread"),
        argument("--third-read", metavar="READER", help="a packet with what two readers disagree on"),
        argument("--again", metavar="READER", help="their packets anew, in place of lost ones"),
    ),
    argument("--why", default="", metavar="TEXT", help="the reason for setting a reader aside"),
    group(
        "packets",
        "For --add, --replace, --hand-over, --third-read and --again.",
        argument("--round", default="", help="its name or number (default: the only one)"),
        argument("--out", type=Path, metavar="DIR"),
        switch("--with-images", "copy the images to DIR, with their headers stripped"),
        switch("--dry-run", "print the packet's size and likely hours, and write nothing"),
    ),
)
def rounds(options: Namespace) -> None:
    from medreview.checking.updating import current_ledger
    from medreview.domain.outcome import Rule
    from medreview.rounds.listing import list_rounds

    with opened(options) as (project, progress):
        parts = _parts_asked_for(project, options, progress)
        if options.dry_run and not parts:
            raise MedReviewError("--dry-run goes with a change that writes a packet. Nothing was changed.")
        reports: list[Any] = [_written(project, each, options, progress) for each in parts]
        done = _change(project, options)
        listing = list_rounds(current_ledger(project, Rule.UNANIMOUS, progress))
    record = asdict(listing) | {"done": done, "parts": [asdict(each) for each in reports]}
    print_result(options, record, "\n\n".join(map(str, filter(None, [done, *reports, listing]))))
    warn(*dict.fromkeys(warning for each in reports for warning in getattr(each, "warnings", ())))


def _parts_asked_for(project: "Project", options: Namespace, progress: Progress) -> list["PlannedRound"]:
    from medreview.checking.handing_out import prepare_handover
    from medreview.domain.round import Sequel
    from medreview.rounds.handing_over import Handover, packets_again
    from medreview.rounds.planning import Panellist

    if options.again is not None:
        return packets_again(project, options.round, options.again)
    asked = {
        Sequel.ADDED: ("", options.add),
        Sequel.THIRD_READ: ("", options.third_read),
        Sequel.REPLACED: options.replace or ("", None),
        Sequel.HANDED_OVER: options.hand_over or ("", None),
    }
    return [
        prepare_handover(project, Handover(sequel, Panellist.from_text(to), options.round, source), progress)
        for sequel, (source, to) in asked.items()
        if to is not None
    ]


def _change(project: "Project", options: Namespace) -> str:
    """What was done to a reader or a round, if anything."""
    from medreview.rounds import managing

    if options.rename:
        return managing.rename_reader(project, *options.rename)
    if options.set_aside is not None:
        return managing.set_aside(project, options.set_aside, options.why)
    for name, change in (
        (options.bring_back, managing.bring_back),
        (options.close, managing.close_round),
        (options.cancel, managing.cancel_round),
        (options.reopen, managing.reopen_round),
    ):
        if name is not None:
            return change(project, name)
    return ""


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
