"""The settings of a generation. Only those that the chosen kind uses are shown."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from medreview.domain.errors import MedReviewError
from medreview.evidence.rules import load_rules
from medreview.generate.generator import GenerateOptions
from medreview.generate.job import dataset_tasks
from medreview.generate.kinds import generator_named
from medreview.generate.traps import USUAL_SHARE
from medreview.ui.curate.generate_tasks import TaskList
from medreview.ui.widgets.basic import STRETCH, label, row, tool_button
from medreview.ui.widgets.file_dialogs import ask_file, ask_folder
from medreview.ui.widgets.forms import choice, number, offer, path_field, path_in
from medreview.ui.widgets.open_project import OpenProject, dataset_choices

_KINDS = {
    "ct": "CT with masks",
    "mri": "Brain MRI with masks",
    "longitudinal": "Serial chest reports",
    "labels": "Labelled images: a table, or class folders",
    "traps": "A dataset in this project, with “None of the above”",
}
_HINTS = {
    "ct": "A folder with one folder per scan: the CT, and its masks or a label map.",
    "mri": "A folder of slices or volumes, with masks named like scan_mask.png or seg.nii.gz. Sequence and "
    "diagnosis come from plain file names, or from a labels.csv.",
    "longitudinal": "A table with one row per exam: patient, date, image and report.",
    "labels": "A table with the column image and any of modality, view, protocol, anatomy, organ, "
    "abnormality, disease, severity, mask and box. Or a folder with one folder per class, such as normal "
    "and pneumonia.",
    "traps": "The copy keeps the samples’ ids, so that a model’s runs on the two can be paired.",
}
_PHASES = ("unenhanced", "arterial", "portal venous", "delayed")
_MODALITIES = ("X-ray", "CT", "MRI", "Ultrasound")
_REGIONS = ("Head", "Neck", "Chest", "Breast", "Abdomen", "Pelvis", "Spine", "Upper limb", "Lower limb")
_UNSAID = {"": "As the source says"}


class GenerateForm(QFormLayout):
    def __init__(self, opened: OpenProject) -> None:
        super().__init__(horizontalSpacing=12, verticalSpacing=8)
        self._opened = opened
        self.kind, self.original = choice(_KINDS), choice({})
        self.source, self.radgraph = (
            QLineEdit(),
            QLineEdit(placeholderText="Optional. Without it, MedReview reads the reports"),
        )
        self.phase = choice(_UNSAID | {each: each.capitalize() for each in _PHASES})
        self.sequence = choice({})
        self.pathology = QLineEdit(placeholderText=_UNSAID[""])
        self.span, self.findings = number(20, 2, suffix=" exams"), number(20, 1)
        self.span.setMinimum(2)
        self.findings.setMinimum(1)
        self.modality, self.anatomy = (
            choice(_UNSAID | {name: name for name in names}) for names in (_MODALITIES, _REGIONS)
        )
        self.vocabulary = QLineEdit(placeholderText="Optional: your own terms, or an ontology’s CSV export")
        self.replace_vocabulary = QCheckBox("Use this file alone, without the built-in terms")
        self.table_button = tool_button("Choose a table…", self._choose_table, role="link")
        source = path_field(self.source, self._choose_path)
        source_row = QWidget()
        source_row.setLayout(row(source, self.table_button, grow=source))
        self.tasks = TaskList()
        self.none = QCheckBox("Add “None of the above”")
        self.traps = number(100, zero_means="Never right", suffix="% right")
        self.traps.setToolTip("How often the true answer is taken out, so that “None of the above” is right")
        self.seed, self.name = number(10**9), QLineEdit(placeholderText="Chosen for you")
        self._hint = label(role="quiet", wrap=True)
        options = QWidget()
        options.setLayout(row(self.none, self.traps, STRETCH, spacing=8))
        generators, every = ("ct", "mri", "longitudinal", "labels"), tuple(_KINDS)
        rows = (
            ("From", self.kind, every),
            ("Source", source_row, generators),
            ("Dataset", self.original, ("traps",)),
            ("", self._hint, every),
            ("Contrast phase", self.phase, ("ct",)),
            ("Sequence", self.sequence, ("mri",)),
            ("Diagnosis", self.pathology, ("mri",)),
            ("A question spans up to", self.span, ("longitudinal",)),
            ("Findings asked, up to", self.findings, ("longitudinal",)),
            ("RadGraph output", path_field(self.radgraph, self._choose_path), ("longitudinal",)),
            ("Modality", self.modality, ("labels",)),
            ("Body region", self.anatomy, ("labels",)),
            ("Vocabulary", path_field(self.vocabulary, self._choose_vocabulary), ("labels",)),
            ("", self.replace_vocabulary, ("labels",)),
            ("Tasks", self.tasks, every),
            ("Options", options, every),
            ("Random seed", self.seed, every),
            ("New dataset", self.name, every),
        )
        self._kinds_of = {widget: kinds for _, widget, kinds in rows}
        for name, widget, _ in rows:
            self.addRow(name, widget)
        self.kind.currentIndexChanged.connect(self._kind_chosen)
        self.original.activated.connect(self._show_rows)
        self.vocabulary.textChanged.connect(self._show_rows)
        self.none.toggled.connect(self.traps.setEnabled)

    def refresh(self) -> None:
        offer(self.original, dataset_choices(self._opened.project, with_all=False))
        with suppress(MedReviewError):  # Generating says what is wrong with the user's rules.
            offer(self.sequence, _UNSAID | {name: name for name in load_rules("mri")["sequences"]})
        self._show_rows()

    def options(self) -> GenerateOptions:
        """A hidden setting does not count."""
        by_kind = {
            "ct": GenerateOptions(phase=self.phase.currentData() or None),
            "mri": GenerateOptions(
                sequence=self.sequence.currentData() or None, pathology=self.pathology.text().strip() or None
            ),
            "longitudinal": GenerateOptions(
                span=self.span.value(), findings=self.findings.value(), radgraph=path_in(self.radgraph)
            ),
            "labels": GenerateOptions(
                modality=self.modality.currentData() or None,
                anatomy=self.anatomy.currentData() or None,
                vocabulary=path_in(self.vocabulary),
                replace_vocabulary=self.replace_vocabulary.isChecked() and bool(path_in(self.vocabulary)),
            ),
        }
        return replace(
            by_kind.get(self.kind.currentData(), GenerateOptions()),
            seed=self.seed.value(),
            none_of_the_above=self.none.isChecked(),
            traps=self.traps.value() / 100 if self.none.isChecked() else 0.0,
        )

    def _kind_chosen(self) -> None:
        is_copy = self.kind.currentData() == "traps"
        if is_copy or not self.none.isEnabled():
            self.none.setChecked(is_copy)
            self.traps.setValue(round(100 * USUAL_SHARE) if is_copy else 0)
        self.none.setEnabled(not is_copy)
        self._show_rows()

    def _show_rows(self) -> None:
        kind = self.kind.currentData()
        self._hint.setText(_HINTS[kind])
        if kind != "traps":
            self.tasks.offer(generator_named(kind).tasks)
        elif dataset := self.original.currentData():
            self.tasks.offer(dataset_tasks(self._opened.project, dataset))
        else:
            self.tasks.offer(())
        self.traps.setEnabled(self.none.isChecked())
        for widget, kinds in self._kinds_of.items():
            self.setRowVisible(widget, kind in kinds)
        self.setRowVisible(self.replace_vocabulary, kind == "labels" and bool(path_in(self.vocabulary)))
        self.table_button.setVisible(kind == "labels")

    def _choose_table(self) -> None:
        if path := ask_file(self.source, "The table of labels", self._opened.folder):
            self.source.setText(str(path))

    def _choose_vocabulary(self) -> Path | None:
        return ask_file(self.vocabulary, "The vocabulary", self._opened.folder)

    def _choose_path(self) -> Path | None:
        if self.kind.currentData() == "longitudinal":
            return ask_file(self.source, "Choose a file", self._opened.folder)
        return ask_folder(self.source, "The folder of images", self._opened.folder)
