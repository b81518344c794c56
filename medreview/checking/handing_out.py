"""Plans a round once it is known what the evidence settles, which may take a look at the scans."""

from pathlib import Path

from medreview.checking.updating import current_ledger
from medreview.domain.outcome import Rule
from medreview.domain.progress import Progress, no_progress
from medreview.rounds.assigning import AssignReport, Plan, draw_round, write_round
from medreview.rounds.handing_over import Handover, plan_handover
from medreview.rounds.planning import PlannedRound
from medreview.store.project import Project


def prepare_round(project: Project, plan: Plan, progress: Progress = no_progress) -> PlannedRound:
    if not plan.evidence and project.evidence.has_decisions():
        current_ledger(project, Rule.UNANIMOUS, progress)
    return draw_round(project, plan)


def prepare_handover(project: Project, handover: Handover, progress: Progress = no_progress) -> PlannedRound:
    return plan_handover(current_ledger(project, Rule.UNANIMOUS, progress), handover)


def hand_out(
    project: Project, plan: Plan, folder: Path, with_images: bool = False, progress: Progress = no_progress
) -> AssignReport:
    with_images = with_images or plan.one_file
    return write_round(project, prepare_round(project, plan, progress), folder, with_images, progress)
