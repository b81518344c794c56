"""Plans a round once it is known what the evidence settles, which may take a look at the scans."""

from pathlib import Path

from medreview.checking.updating import current_ledger
from medreview.domain.outcome import Rule
from medreview.domain.progress import Progress, no_progress
from medreview.rounds.assigning import AssignReport, Plan, assign
from medreview.store.project import Project


def hand_out(
    project: Project, plan: Plan, folder: Path, with_images: bool = False, progress: Progress = no_progress
) -> AssignReport:
    if not plan.evidence and project.evidence.has_decisions():
        current_ledger(project, Rule.UNANIMOUS, progress)
    return assign(project, plan, folder, with_images, progress)
