"""Scores a project's runs."""

from collections.abc import Sequence
from contextlib import suppress

from medreview.domain.flag import MODELS
from medreview.domain.progress import Progress, no_progress
from medreview.domain.run import Run
from medreview.domain.sample_filter import SampleFilter
from medreview.evidence.replies.term_words import reload_words
from medreview.runtime.thread_tuning import as_background_work
from medreview.scoring import consensus
from medreview.scoring.analysis import Analysis
from medreview.scoring.board import Board
from medreview.scoring.figures import traps
from medreview.scoring.marking import RULES_VERSION
from medreview.scoring.protocols.registry import ProtocolChoice, protocol_figures
from medreview.scoring.results import ReplyStatus
from medreview.scoring.sources import ORIGINAL, Answers, against_choices, answers_of, runs_of
from medreview.stats.sampling import grouped_by
from medreview.store.database import StoreError
from medreview.store.project import Project


@as_background_work()
def analyse(
    project: Project,
    dataset: str | None = None,
    run_names: Sequence[str] | None = None,
    against: str = ORIGINAL,
    sample_filter: SampleFilter | None = None,
    progress: Progress = no_progress,
    protocol: ProtocolChoice | None = None,
) -> Analysis:
    """`against` is one of `against_choices`. With no dataset, or no names, it takes all.

    An analysis of every sample and model also renews the flags of `flag_agreements`.
    """
    reload_words()
    analysis = Analysis(project, dataset, run_names, progress, against, sample_filter)
    for name in against_choices(project):
        if name == against:
            continue
        answers = answers_of(project, name)
        if name == ORIGINAL or answers != Answers():
            analysis.also_score(name, answers, progress)
    analysis.draw(_other_datasets(analysis, dataset, progress), progress)
    analysis.warnings = _warnings(analysis)
    if protocol:
        analysis.protocol = protocol_figures(analysis.board, protocol)
        analysis.topics.insert(0, analysis.protocol.topic)
        analysis.warnings[:0] = analysis.protocol.warnings
    voters = [run for run in runs_of(project, dataset) if consensus.votes(run)]
    if not analysis.filtered_by and voters and all(run.name in analysis.results for run in voters):
        _store_flags(analysis, dataset, voters)
    return analysis


@as_background_work()
def flag_agreements(project: Project, dataset: str | None = None, progress: Progress = no_progress) -> None:
    """Flags the samples on which the models agree against the original key, if runs or rules changed."""
    voters = [run for run in runs_of(project, dataset) if consensus.votes(run)]
    names = list({run.name for run in voters})
    flagged_by = project.kept.get(MODELS, dataset or "")
    if (flagged_by or len(names) > 1) and flagged_by != _flagged_by(voters):
        _store_flags(Analysis(project, dataset, names, progress), dataset, voters)


def _store_flags(analysis: Analysis, dataset: str | None, voters: Sequence[Run]) -> None:
    project, board = analysis.project, analysis.boards[ORIGINAL]
    flags = consensus.flags(board)
    flagged = [item for item in board.items if item.number in flags]  # Rejected samples too.
    with suppress(StoreError):  # A project that cannot be written can still be scored.
        for each in project.samples.datasets():
            own = [flags[item.number] for item in flagged if item.dataset.id == each.id]
            if dataset in (None, each.name) and own != project.flags.of(each.id, MODELS):
                project.flags.replace(MODELS, each.id, own)
        if project.kept.get(MODELS, dataset or "") != _flagged_by(voters):
            project.kept.keep(MODELS, dataset or "", _flagged_by(voters))


def _flagged_by(voters: Sequence[Run]) -> dict[str, object]:
    return {"runs": [run.id for run in voters], "rules": RULES_VERSION}


def _other_datasets(analysis: Analysis, dataset: str | None, progress: Progress) -> list[Board]:
    """The same models on those, which may hold the same questions without "None of the above"."""
    if dataset is None or not any(map(traps.rejection_key, analysis.items.values())):
        return []
    project, boards = analysis.project, []
    for other in project.samples.values_of("dataset"):
        names = [run.name for run in runs_of(project, other) if run.name in analysis.results]
        if names and other != dataset:
            boards.append(Analysis(project, other, names, progress).board)
    return boards


def _warnings(analysis: Analysis) -> list[str]:
    total, found = len(analysis.items) + len(analysis.unanswered), []
    if analysis.runs and not analysis.items:
        return ["None of the chosen samples has a reply."]
    if len(analysis.datasets) > 1:
        found.append(f"These figures span {len(analysis.datasets)} datasets.")
    by_count = grouped_by(analysis.board.sheets, lambda one: int((~one.having(ReplyStatus.NOT_ASKED)).sum()))
    for asked, sheets in by_count.items():
        if asked < total:
            who = sheets[0].name if len(sheets) == 1 else f"Each of {len(sheets)} runs"
            found.append(
                f"{who} has replies to {asked:,} of {total:,} samples, and is scored on those alone."
            )
    if any(sheet.having(ReplyStatus.UNMATCHED).any() for sheet in analysis.board.sheets):
        found.append("Short open answers that the rules cannot decide count as wrong until they are graded.")
    if simulated := [run.name for run in analysis.runs if run.is_simulated]:
        found.append(f"Simulated replies say nothing about any real model: {', '.join(simulated)}.")
    return found
