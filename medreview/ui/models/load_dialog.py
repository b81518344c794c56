"""Loads files of replies, one after another, showing how each joins before anything is stored."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFormLayout,
    QLineEdit,
)

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress
from medreview.domain.wording import counted
from medreview.formats.files import ENDINGS
from medreview.formats.runs.rows import KEYS
from medreview.scoring.runs.columns import for_column, store_columns
from medreview.scoring.runs.loading import LoadOptions, RunLoader, checked_options
from medreview.scoring.runs.preview import RunPreview, RunPreviewer
from medreview.store.project import Project
from medreview.ui.models.column_list import ColumnList
from medreview.ui.models.join_view import JoinView
from medreview.ui.widgets.basic import STRETCH, column, label, push_button, row, show_text, tell, tool_button
from medreview.ui.widgets.field_boxes import FieldBoxes, narrow_box
from medreview.ui.widgets.file_dialogs import ask_files
from medreview.ui.widgets.forms import SideBySide, dialog_buttons, form_of, lay_out_dialog, offer
from medreview.ui.widgets.latest_job import LatestJob
from medreview.ui.widgets.open_project import OpenProject
from medreview.ui.widgets.services import Services

_USUAL_KEYS = {"response": "Reply", "id": "Sample’s id", "question": "Question", "reference": "True answer"}
_JOINS = {"": "Find out", "id": "Id", "position": "Position", "text": "Question text"}
_SKIPPED = 2


def choose_runs(
    services: Services, opened: OpenProject, done: Callable[[], object], paths: Sequence[Path] = ()
) -> None:
    """Asks for the files, unless they are given. `done` is called after each run that is stored."""
    if not paths:
        kinds = f"Replies ({' '.join(f'*{ending}' for ending in ENDINGS)});;All files (*)"
        paths = ask_files(services.dialog_parent, "Load replies", opened.folder, kinds)
    _offer(services, opened.project, RunLoader(opened.project), done, paths)


def _offer(
    services: Services, project: Project, loader: RunLoader, done: Callable[[], object], paths: Sequence[Path]
) -> None:
    if not paths:
        return
    dialog = LoadDialog(services, project, loader, paths)
    go_on = partial(_offer, services, project, loader, done, paths[1:])

    def stored(_: object) -> None:
        done()
        go_on()

    def finished(result: int) -> None:
        dialog.deleteLater()
        if result == _SKIPPED:
            go_on()
        elif result == QDialog.DialogCode.Accepted and dialog.preview.joined:
            joined = dialog.preview.joined
            work: Callable[[Progress], object] = partial(loader.store, joined, dialog.options)
            if dialog.several.isChecked():
                work = partial(
                    store_columns, project, loader, joined.file, dialog.columns.ticked, dialog.options
                )
            services.job_status.run(
                "Storing replies", work, stored, partial(tell, services.dialog_parent, "Not loaded")
            )

    dialog.finished.connect(finished)
    dialog.open()


class LoadDialog(QDialog):
    def __init__(
        self, services: Services, project: Project, loader: RunLoader, paths: Sequence[Path]
    ) -> None:
        window = services.dialog_parent
        super().__init__(window)
        self.setWindowTitle(f"Load replies: {paths[0].name}")
        self._previewer = RunPreviewer(project, loader, paths[0])
        self._runs = project.runs.all()
        self.preview = RunPreview()
        self._reading = LatestJob(services.jobs)
        self.finished.connect(self._stop)
        self.model = QLineEdit(paths[0].stem)
        self.model.selectAll()
        self.dataset = self._choice({"": "Find out"} | {d.name: d.name for d in project.samples.datasets()})
        self.join = self._choice(_JOINS)
        self.text_only = QCheckBox("The model saw no images")
        self.replacing = QCheckBox("Replace the run of this name")
        self.several, self.columns = QCheckBox("A run for each of several columns"), ColumnList()
        self.several.toggled.connect(self._read)
        self.columns.changed.connect(self._follow_columns)
        self._previewed_column, self._is_first_look = "", True
        self.fields = FieldBoxes(self, (*_USUAL_KEYS, *KEYS))
        self.fields.paused.connect(self._read)
        self.fields.edited.connect(self._update)
        self._layout_name, self.obstacle = label(role="quiet", wrap=True), label(role="warning", wrap=True)
        self.view = JoinView(services)
        for signal in (self.model.textChanged, self.replacing.toggled, self.view.boxes.changed):
            signal.connect(self._update)
        cancel, self.load_button = dialog_buttons(self, "Load")
        skip = push_button(f"Skip ({len(paths) - 1} more)", lambda: self.done(_SKIPPED))
        body = column(SideBySide(self._settings(), column(self.view), (1, 2)))
        foot = row(self.obstacle, STRETCH, cancel, self.load_button, spacing=8)
        if len(paths) > 1:
            foot.insertWidget(foot.count() - 1, skip)
        foot.setStretch(0, 20)
        lay_out_dialog(self, body, foot, width=1180, height=640)
        self.model.setFocus()
        self._read()

    @property
    def options(self) -> LoadOptions:
        """With several columns, those of the first, which the preview shows."""
        model, mapping = self.model.text(), dict(self.fields.chosen)
        if self.several.isChecked():
            model = next(iter(self.columns.ticked), "")
            mapping = for_column(mapping, model)
        return LoadOptions(
            model,
            mapping,
            self.dataset.currentData() or None,
            self.view.boxes.frame if self.preview.with_boxes else None,
            self.text_only.isChecked(),
            self.join.currentData() or None,
            self.replacing.isChecked(),
        )

    @property
    def is_settled(self) -> bool:
        return not (self._reading.is_running or self.fields.pause.isActive())

    def _settings(self) -> QFormLayout:
        self._form = form = form_of({"Model": self.model})
        form.addRow(self.several)
        form.addRow(self.columns)
        form.addRow(self.replacing)
        form.addRow(self.text_only)
        form.addRow("Dataset", self.dataset)
        form.addRow("Match rows by", self.join)
        form.addRow(label("Which field holds what", "title"))
        form.addRow(self._layout_name)
        for key, box in self.fields.boxes.items():
            form.addRow(_USUAL_KEYS.get(key) or key.replace("_", " ").capitalize(), box)
            form.setRowVisible(box, key in _USUAL_KEYS)

        def show_all() -> None:
            more.hide()
            for box in self.fields.boxes.values():
                form.setRowVisible(box, True)

        more = tool_button("More fields", show_all, role="link")
        form.addRow(more)
        return form

    def _choice(self, items: dict[str, str]) -> QComboBox:
        box = narrow_box()
        offer(box, items)
        box.currentIndexChanged.connect(self._read)
        return box

    def _read(self) -> None:
        options, previewer = self.options, self._previewer
        self._previewed_column, is_several = options.model, self.several.isChecked()

        def work(progress: Progress) -> tuple[RunPreview, list[str], list[str]]:
            preview = previewer.preview(options, progress)
            if is_several or "response" not in preview.mapping:
                return preview, *previewer.columns(options, progress)
            return preview, [], []

        self._reading.start(work, self._take_in, lambda problem: self._show(RunPreview(problem)))
        self._update()

    def _follow_columns(self) -> None:
        if self.several.isChecked() and self.options.model != self._previewed_column:
            self._read()
        else:
            self._update()

    def _take_in(self, found: tuple[RunPreview, list[str], list[str]]) -> None:
        preview, free, likely = found
        self._show(preview)
        if free:
            self.columns.offer(free, likely)
        if self._is_first_look and len(likely) > 1 and "response" not in preview.mapping:
            self.several.setChecked(True)
        self._is_first_look = False

    def _show(self, preview: RunPreview) -> None:
        self.preview = preview
        self._layout_name.setText(f"Layout: {preview.file.label}" if preview.file else "")
        if preview.file:
            self.fields.suggest(preview.file.field_names, preview.mapping)
        self.view.show_preview(preview)
        self._update()

    def _update(self) -> None:
        options, joined, obstacle = self.options, self.preview.joined, ""
        try:
            options = checked_options(options)
        except MedReviewError as error:
            obstacle = str(error)
        datasets = {questions.dataset.id for questions, _ in joined.joins} if joined else set()
        is_several = self.several.isChecked()
        names = [" ".join(name.split()) for name in self.columns.ticked] if is_several else [options.model]
        taken = [run.name for run in self._runs if run.name in names and run.dataset_id in datasets]
        is_taken = bool(taken)
        self._form.setRowVisible(self.model, not is_several)
        self._form.setRowVisible(self.fields["response"], not is_several)
        self._form.setRowVisible(self.columns, is_several)
        self.load_button.setText(f"Load {counted(len(names), 'run')}" if is_several else "Load")
        self.replacing.setText(
            "Replace runs of these names" if is_several else "Replace the run of this name"
        )
        self.replacing.setVisible(is_taken)
        if is_taken and not options.replace:
            obstacle = "A run has this name. Choose another, or replace it."
            if is_several:
                obstacle = f"There is a run named {taken[0]} already. Untick its column, or replace it."
        if not names:
            obstacle = "Tick the columns that hold replies."
        if joined:
            self.view.show_report(joined.report(options))
        show_text(self.obstacle, obstacle)
        self.load_button.setEnabled(bool(joined) and self.is_settled and not obstacle)

    def _stop(self) -> None:
        self.fields.pause.stop()
        self._reading.cancel()
        self.view.boxes.stop()
