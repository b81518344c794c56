"""The lead's fixes: the list of those made, with undo, and the way from a choice of samples to a new one."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from medreview.audit.fixes.applying import apply_fix, undo_fix
from medreview.audit.fixes.proposing import (
    Proposal,
    Selection,
    propose_drop,
    propose_mends,
    propose_rewording,
)
from medreview.domain.fix import Fix, FixKind
from medreview.domain.progress import Progress
from medreview.ui.curate.fix_forms import DropForm, RewordForm, SelectionForm
from medreview.ui.curate.fix_preview import FixPreview
from medreview.ui.widgets.basic import STRETCH, column, push_button, row
from medreview.ui.widgets.forms import Table, card
from medreview.ui.widgets.open_project import OpenProject, dataset_choices
from medreview.ui.widgets.services import Services

_UNDO_COLUMN = 3
_Proposing = Callable[[Progress], Proposal]


class FixesCard(QWidget):
    samples_changed = Signal()

    def __init__(self, services: Services, opened: OpenProject) -> None:
        super().__init__()
        self._job_status, self._opened = services.job_status, opened
        self.reword_button = push_button("Reword a template…", lambda: self.choose_rewording(""))
        self.drop_button = push_button("Drop samples…", self._choose_drop)
        self.table = Table("Fix", "What it did", "By", "", most_rows=1000)
        self.table.setSelectionMode(Table.SelectionMode.NoSelection)
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.table.hide()
        purpose = (
            "Your own changes to many samples at once. They are reported apart, and never count as reads."
        )
        buttons = row(self.reword_button, self.drop_button, STRETCH, spacing=8)
        self.setLayout(column(card("Fixes", self.table, buttons, purpose=purpose)))

    def show_log(self, log: list[Fix]) -> None:
        undone = {each.undoes for each in log}
        fixes = [each for each in reversed(log) if each.kind is not FixKind.UNDO]
        self.table.setRowCount(0)  # Takes the buttons away too.
        self.table.fill(
            (
                each.number,
                each,
                f"{each.lead}, {each.made_at[:10]}",
                "Undone" if each.number in undone else "",
            )
            for each in fixes
        )
        for at, each in enumerate(fixes):
            if each.number not in undone:
                self.table.put_button(at, _UNDO_COLUMN, push_button("Undo", partial(self._undo, each)))
        self.table.setVisible(bool(fixes))

    def preview_mends(self, selection: Selection) -> None:
        self._preview(partial(propose_mends, self._opened.project, selection))

    def preview_drop(self, selection: Selection) -> None:
        self._preview(self._dropping(selection))

    def _dropping(self, selection: Selection) -> _Proposing:
        project = self._opened.project
        return lambda _: propose_drop(project, selection)

    def _choose_drop(self) -> None:
        project = self._opened.project
        form = DropForm(self.window(), dataset_choices(project), project.samples.values_of("task"))
        self._ask(form, lambda: self._dropping(form.selection()))

    def choose_rewording(self, task: str) -> None:
        project = self._opened.project
        form = RewordForm(self.window(), dataset_choices(project), project.samples.values_of("task"))
        form.task.setCurrentIndex(max(form.task.findData(task), 0))
        self._ask(
            form,
            lambda: partial(propose_rewording, project, form.selection(), form.old.text(), form.new.text()),
        )

    def _ask(self, form: SelectionForm, proposing: Callable[[], _Proposing]) -> None:
        def show(proposal: Proposal) -> None:
            form.deleteLater()
            self._show_preview(proposal)

        form.accepted.connect(
            lambda: self._job_status.run("Preparing the fix", proposing(), show, form.refuse)
        )
        form.rejected.connect(form.deleteLater)
        form.open()

    def _preview(self, proposing: _Proposing) -> None:
        self._job_status.run("Preparing the fix", proposing, self._show_preview)

    def _show_preview(self, proposal: Proposal) -> None:
        project, lead = self._opened.project, self._lead
        preview = FixPreview(self, proposal, project.samples.get)
        preview.accepted.connect(
            lambda: self._change("Fixing", partial(apply_fix, project, preview.chosen(), lead))
        )
        preview.finished.connect(preview.deleteLater)
        preview.open()

    def _undo(self, fix: Fix) -> None:
        project, lead = self._opened.project, self._lead
        self._change("Undoing the fix", lambda _: undo_fix(project, fix.number, lead))

    def _change(self, doing: str, work: Callable[[Progress], Fix]) -> None:
        self._job_status.run(doing, work, lambda _: self.samples_changed.emit())

    @property
    def _lead(self) -> str:
        assert self._opened.review is not None
        return self._opened.review.work.reader.name
