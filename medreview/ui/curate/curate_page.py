"""The Curate page: one tab for each step from an audit to a release, then the tools."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QTabWidget

from medreview.ui.curate.adjudication_step import AdjudicationStep
from medreview.ui.curate.agreement_step import AgreementStep
from medreview.ui.curate.audit_step import AuditStep
from medreview.ui.curate.generate_step import GenerateStep
from medreview.ui.curate.merge_step import MergeStep
from medreview.ui.curate.plan_step import PlanStep
from medreview.ui.curate.release_step import ReleaseStep
from medreview.ui.curate.served_step import ServedStep
from medreview.ui.curate.silver_step import SilverStep
from medreview.ui.curate.step import Step

if TYPE_CHECKING:
    from medreview.ui.shell.project_commands import ProjectCommands


class CuratePage(QTabWidget):
    def __init__(self, projects: "ProjectCommands") -> None:
        super().__init__(documentMode=True)
        self.plan, self.merge = PlanStep(projects), MergeStep(projects)
        self.agreement, self.adjudication = AgreementStep(projects), AdjudicationStep(projects)
        self.release = ReleaseStep(projects)
        self.generate, self.audit = GenerateStep(projects), AuditStep(projects)
        self.served, self.silver = ServedStep(projects), SilverStep(projects)
        steps = {
            "Audit": self.audit,
            "Plan a round": self.plan,
            "Merge": self.merge,
            "Agreement": self.agreement,
            "Adjudicate": self.adjudication,
            "Release": self.release,
        }
        for place, (name, step) in enumerate(steps.items(), start=1):
            self.addTab(step, f"{place}  {name}")
        tools = {"Generate": self.generate, "Served models": self.served, "Silver labels": self.silver}
        for name, tool in tools.items():
            self.addTab(tool, name)
        self.currentChanged.connect(self.refresh)

    def take_files(self, paths: Sequence[Path]) -> None:
        self.setCurrentWidget(self.merge)
        self.merge.merge(paths)

    def refresh(self) -> None:
        if isinstance(step := self.currentWidget(), Step):
            step.refresh()
