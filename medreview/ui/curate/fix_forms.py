"""Asks which samples to drop, or which question to reword."""

from collections.abc import Sequence

from PySide6.QtWidgets import QDialog, QLayout, QLineEdit, QWidget

from medreview.audit.fixes.proposing import Selection
from medreview.ui.widgets.basic import STRETCH, column, label, show_text
from medreview.ui.widgets.forms import choice, dialog_buttons, form_of, lay_out_dialog


class SelectionForm(QDialog):
    """It stays open after a refusal, so that nothing has to be typed again."""

    def __init__(self, parent: QWidget, title: str, datasets: dict[str, str], tasks: Sequence[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.dataset = choice(datasets)
        self.task = choice({"": "All tasks"} | {task: task for task in tasks})
        self.problem = label("", "strong", wrap=True)
        self.problem.hide()
        self._cancel, self.preview_button = dialog_buttons(self, "Preview")

    def selection(self) -> Selection:
        return Selection(task=self.task.currentData(), dataset=self.dataset.currentData())

    def refuse(self, problem: str) -> None:
        show_text(self.problem, problem)
        self.open()

    def _lay_out(self, purpose: str, fields: dict[str, QWidget | QLayout]) -> None:
        form = form_of({"Dataset": self.dataset, "Task": self.task} | fields)
        body = column(label(purpose, "secondary", wrap=True), form, self.problem, STRETCH, spacing=12)
        lay_out_dialog(self, body, STRETCH, self._cancel, self.preview_button, width=640, height=300)


class DropForm(SelectionForm):
    def __init__(self, parent: QWidget, datasets: dict[str, str], tasks: Sequence[str]) -> None:
        super().__init__(parent, "Drop samples", datasets, tasks)
        self.words = QLineEdit(placeholderText="Words or an id, as in the Review page’s search")
        self._lay_out("Choose the samples. You see them before any is dropped.", {"With": self.words})

    def selection(self) -> Selection:
        task, dataset = self.task.currentData(), self.dataset.currentData()
        return Selection(task=task, dataset=dataset, words=self.words.text().strip())


class RewordForm(SelectionForm):
    def __init__(self, parent: QWidget, datasets: dict[str, str], tasks: Sequence[str]) -> None:
        super().__init__(parent, "Reword a template", datasets, tasks)
        self.old = QLineEdit(placeholderText="How big is the {organ}?")
        self.new = QLineEdit(placeholderText="What is the volume of the {organ}?")
        purpose = (
            "Give the whole question. A blank such as {organ} stands for words that vary, and keeps them."
        )
        self._lay_out(purpose, {"Question": self.old, "Becomes": self.new})
        self.old.setFocus()
