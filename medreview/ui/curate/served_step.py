"""Gives a served model its jobs: answering, checking, judging and writing questions."""

from pathlib import Path

from PySide6.QtWidgets import QSpinBox

from medreview.domain.run import Run
from medreview.generate.generator import GenerateOptions
from medreview.llm.prompts import copy_prompts
from medreview.served.checking import check_job
from medreview.served.judge_agreement import HEADINGS, NO_PAIRS, judge_agreement
from medreview.served.selection import Scope
from medreview.ui.curate.step import CurateStep
from medreview.ui.served.ask_form import AskForm
from medreview.ui.served.commands import JUDGING, judge
from medreview.ui.served.server_form import ServerForm
from medreview.ui.widgets.basic import STRETCH, column, label, open_on_desktop, push_button, row, tool_button
from medreview.ui.widgets.file_dialogs import ask_file
from medreview.ui.widgets.forms import SideBySide, Table, card, choice, offer
from medreview.ui.widgets.open_project import OpenProject, dataset_choices
from medreview.ui.widgets.services import Services


class ServedStep(CurateStep):
    title, icon_name = "Served models", "cpu"

    def __init__(self, services: Services, opened: OpenProject) -> None:
        super().__init__(services, opened)
        self.server, self.asking = ServerForm(services, opened), AskForm()
        self.checked, self.judged = choice({}), choice({})
        self._runs: dict[str, list[Run]] = {}  # By name: one for each dataset.
        self.span = QSpinBox(minimum=2, maximum=12, prefix="up to ", suffix=" exams a question")
        self.ask_button = push_button("Ask", lambda: self.asking.ask(self.server, self.refresh), "primary")
        self.check_button = push_button("Check", self._check)
        self.judge_button = push_button("Judge", self._judge)
        self.write_button = push_button("Choose reports…", self._choose_reports)
        self.agreement, self._no_pairs = Table(*HEADINGS), label(NO_PAIRS, "quiet", wrap=True)
        self.judged.activated.connect(self._show_agreement)
        prompts = tool_button("Prompts…", self._open_prompts, "Open the folder for your own prompts", "link")
        left = column(
            card("Server", self.server, corner=prompts),
            card("Answer the questions", self.asking, row(self.ask_button, STRETCH)),
            spacing=16,
        )
        right = column(spacing=16)
        for title, purpose, (setting, button) in (
            (
                "Check against reports",
                "The model checks each answer against its report. Its flag is marked as model-labelled, and "
                "quotes the sentence that it rests on.",
                (self.checked, self.check_button),
            ),
            ("Judge a run", JUDGING, (self.judged, self.judge_button)),
            (
                "Write questions on change over time",
                "The model writes a new dataset of questions on how findings change in serial reports.",
                (self.span, self.write_button),
            ),
        ):
            right.addWidget(card(title, row(setting, button, grow=setting, spacing=8), purpose=purpose))
        right.addStretch(1)
        self.lay_out(
            "Any OpenAI-compatible server will do. Data goes only to the address that you name, and you are "
            "asked first if that is not this computer. A stopped job goes on from where it was.",
            SideBySide(left, right),
            card("Judges against clinicians", self._no_pairs, self.agreement),
        )

    def refresh(self) -> None:
        self.server.recall()
        self.asking.refresh(self.project)
        offer(self.checked, dataset_choices(self.project))
        runs = self.project.runs.all()
        self._runs = {run.name: [each for each in runs if each.name == run.name] for run in runs}
        offer(self.judged, {name: name for name in reversed(self._runs)} or {"": "No run yet"})
        self.judge_button.setEnabled(bool(self._runs))
        self.write_button.setEnabled(self.opened.takes_new_samples)
        self._show_agreement()

    def write_questions(self, reports: Path) -> None:
        from medreview.served.writing import write_job

        options, scope = GenerateOptions(span=self.span.value()), Scope(limit=self.server.sample_limit)
        self.server.send(
            "Writing questions",
            lambda project, server: write_job(project, server, reports, options, scope),
            self._written,
        )

    def _written(self) -> None:
        self.samples_added.emit()
        self.refresh()

    def _choose_reports(self) -> None:
        if path := ask_file(self, "Serial reports", self.opened.folder):
            self.write_questions(path)

    def _check(self) -> None:
        scope = Scope(self.checked.currentData() or None, limit=self.server.sample_limit)
        self.server.send("Checking", lambda project, server: check_job(project, server, scope), self.refresh)

    def _judge(self) -> None:
        judge(self.server, self._runs[self.judged.currentData()], self._show_agreement)

    def _show_agreement(self) -> None:
        def show(rows: list[tuple[object, ...]]) -> None:
            self.agreement.fill(rows)
            self.agreement.setVisible(bool(rows))
            self._no_pairs.setVisible(not rows)

        self.reading.cancel()
        show([])
        if runs := self._runs.get(self.judged.currentData()):
            project = self.project
            self.reading.start(
                lambda _: [each.cells for each in judge_agreement(project, runs)],
                show,
                self._no_pairs.setText,
            )

    def _open_prompts(self) -> None:
        open_on_desktop(copy_prompts())
