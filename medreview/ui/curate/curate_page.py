"""The Curate page: one tab for each step from an audit to a release, then the tools."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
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
from medreview.ui.curate.step import CurateStep
from medreview.ui.widgets.open_project import OpenProject
from medreview.ui.widgets.services import Services


class CuratePage(QTabWidget):
    """It passes on the signals of its steps, which say what each carries."""

    samples_chosen = Signal(str, object)
    queue_chosen = Signal(object)
    adjudication_requested = Signal(object)
    open_requested = Signal(object)
    samples_added = Signal()
    decisions_added = Signal()

    def __init__(self, services: Services, opened: OpenProject) -> None:
        super().__init__(documentMode=True)
        self.plan, self.merge = PlanStep(services, opened), MergeStep(services, opened)
        self.agreement, self.adjudication = (
            AgreementStep(services, opened),
            AdjudicationStep(services, opened),
        )
        self.release = ReleaseStep(services, opened)
        self.generate, self.audit = GenerateStep(services, opened), AuditStep(services, opened)
        self.served, self.silver = ServedStep(services, opened), SilverStep(services, opened)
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
        for step in (steps | tools).values():
            step.samples_chosen.connect(self.samples_chosen)
            step.queue_chosen.connect(self.queue_chosen)
            step.samples_added.connect(self.samples_added)
        self.adjudication.adjudication_requested.connect(self.adjudication_requested)
        self.generate.open_requested.connect(self.open_requested)
        self.merge.decisions_added.connect(self.decisions_added)
        self.currentChanged.connect(self.refresh)

    def take_files(self, paths: Sequence[Path]) -> None:
        self.setCurrentWidget(self.merge)
        self.merge.merge(paths)

    def refresh(self) -> None:
        step = self.currentWidget()
        if isinstance(step, CurateStep):
            step.refresh()
