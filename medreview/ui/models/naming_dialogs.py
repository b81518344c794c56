"""Gives a run its name and size, and the tasks their names."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit

from medreview.domain.errors import MedReviewError
from medreview.domain.run import Run
from medreview.scoring.inspection import clipped
from medreview.scoring.runs.managing import change_runs, checked_name
from medreview.scoring.runs.sizes import SIZE, read_size, size_in_name
from medreview.scoring.task_labels import Task, given_names, label_key, merged_names, name_labels
from medreview.stats.sampling import grouped_by
from medreview.store.project import Project
from medreview.ui.widgets.basic import STRETCH, column, label, show_text
from medreview.ui.widgets.forms import dialog_buttons, form_of, lay_out_dialog
from medreview.ui.widgets.services import Services

_TASKS = (
    "Type a name beside a label to rename it. Labels with the same name are scored as one task, and so are "
    "those that differ only in capitals, spaces or order. The samples themselves stay as they are."
)


class RunDialog(QDialog):
    def __init__(
        self, services: Services, project: Project, runs: Sequence[Run], done: Callable[[], object]
    ) -> None:
        super().__init__(services.dialog_parent)
        self.setWindowTitle("The run’s name and size")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        datasets, billions = {run.dataset_id for run in runs}, runs[0].settings.get(SIZE)
        self._taken = {run.name for run in project.runs.all() if run.dataset_id in datasets} - {runs[0].name}
        self.name, self.model_size = QLineEdit(runs[0].name), QLineEdit(f"{billions:g}B" if billions else "")
        self.name.selectAll()
        self.obstacle = label(role="warning", wrap=True)
        cancel, self.save = dialog_buttons(self, "Save")
        about = label("With the sizes of two runs, accuracy is plotted against size.", "quiet", wrap=True)
        form = form_of({"Name": self.name, "Parameters": self.model_size})
        lay_out_dialog(
            self,
            column(form, about, self.obstacle, STRETCH, spacing=8),
            STRETCH,
            cancel,
            self.save,
            width=460,
            height=220,
        )
        self.name.textChanged.connect(self._check)
        self.model_size.textChanged.connect(self._check)
        self._check()

        def save() -> None:
            work = partial(change_runs, project, runs, self.name.text(), self.model_size.text())
            services.job_status.run("Changing the run", lambda _: work(), lambda _: done())

        self.accepted.connect(save)

    def _check(self) -> None:
        obstacle = ""
        try:
            read_size(self.model_size.text())
            if checked_name(self.name.text()) in self._taken:
                obstacle = "Another run has this name."
        except MedReviewError as error:
            obstacle = str(error)
        named = size_in_name(self.name.text())
        self.model_size.setPlaceholderText(f"{named:g}B, as its name says" if named else "Such as 7B or 256M")
        show_text(self.obstacle, obstacle)
        self.save.setEnabled(not obstacle)


class TasksDialog(QDialog):
    def __init__(
        self, services: Services, project: Project, tasks: Sequence[Task], done: Callable[[], object]
    ) -> None:
        super().__init__(services.dialog_parent)
        self.setWindowTitle("Merge or rename tasks")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        alike = list(grouped_by((each for task in tasks for each in task.labels), label_key).values())
        counts = {each: count for task in tasks for each, count in task.labels.items()}
        given = {label_key(each): name for each, name in given_names(project).items()}
        self.names: dict[str, QLineEdit] = {}  # By the first of the labels that are alike.
        form = form_of({})
        for labels in alike:
            line = self.names[labels[0]] = QLineEdit(given.get(label_key(labels[0]), ""))
            line.setAccessibleName(labels[0])
            spellings = clipped(" = ".join(labels), 44)
            form.addRow(label(f"{spellings} ({sum(counts[each] for each in labels):,})"), line)
            line.textChanged.connect(self._show_names)
        self._show_names()
        body = column(label(_TASKS, "quiet", wrap=True), form, STRETCH, spacing=12)
        lay_out_dialog(self, body, STRETCH, *dialog_buttons(self, "Save"), width=600)

        def save() -> None:
            work = partial(name_labels, project, dict.fromkeys(self.names, "") | self._typed)
            services.job_status.run("Naming the tasks", lambda _: work(), lambda _: done())

        self.accepted.connect(save)

    @property
    def _typed(self) -> dict[str, str]:
        return {each: line.text() for each, line in self.names.items() if label_key(line.text())}

    def _show_names(self) -> None:
        """An empty box shows what its label is scored as, which may follow from the other boxes."""
        for each, name in merged_names(list(self.names), self._typed).items():
            self.names[each].setPlaceholderText(name)
