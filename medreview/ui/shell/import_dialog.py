"""Shows how a file would be read, with its first samples and their images, before anything is stored."""

import re
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QSizePolicy,
)

from medreview.domain.sample import Sample
from medreview.domain.wording import counted
from medreview.importing.job import ImportOptions
from medreview.importing.preview import MAPPING_KEYS, Preview, import_formats, preview_file
from medreview.ui.viewer.thumbnail import thumbnail_of
from medreview.ui.widgets.basic import STRETCH, column, label, row, show_text
from medreview.ui.widgets.field_boxes import FieldBoxes
from medreview.ui.widgets.file_dialogs import ask_folder
from medreview.ui.widgets.forms import (
    choice,
    dialog_buttons,
    form_of,
    lay_out_dialog,
    path_field,
    path_in,
    scrolling,
)
from medreview.ui.widgets.latest_job import LatestJob
from medreview.ui.widgets.services import Services
from medreview.viewing.image_cache import ImageCache, ImageRequest

_THUMBNAIL = 96
_FLAGS = re.compile(r" \(--(?:map|replaces) [^()]*\)")


def without_flags(text: str) -> str:
    """The import's advice ends with what to type in a terminal. Here there is a box for it."""
    return _FLAGS.sub("", text)


class ImportDialog(QDialog):
    def __init__(self, services: Services, paths: Sequence[Path]) -> None:
        window = services.dialog_parent
        super().__init__(window)
        self.setWindowTitle("Import questions")
        self._paths = paths
        self.preview = Preview()
        self._reading = LatestJob(services.jobs)
        self._requests: dict[int, ImageRequest] = {}
        self._cache = ImageCache(lambda: services.main_thread.post(self._show_images))
        self.finished.connect(self._stop)
        self.format = choice({"": "Recognise it"} | import_formats())
        self.format.activated.connect(self._format_chosen)
        self.dataset = QLineEdit()
        self.dataset.setEnabled(len(paths) == 1)
        self.images = QLineEdit(placeholderText="Beside the file")
        self.images.editingFinished.connect(self._read)
        self.fields = FieldBoxes(self, MAPPING_KEYS)
        self.fields.paused.connect(self._read)
        self.samples = self._sample_list()
        self.skip_bad = QCheckBox("Skip bad records, and list them")
        self.recognised = label("Reading…", "strong", wrap=True)
        self.problem = label(role="warning", wrap=True)
        cancel, self.import_button = dialog_buttons(self, "Import")
        preview = column(self.recognised, self.problem, self.samples)
        settings = scrolling(self._settings())
        # It scrolls alone, so that the warnings stay in sight beside the box that they name.
        settings.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        body = row(settings, preview, grow=preview, spacing=16)
        lay_out_dialog(self, body, self.skip_bad, STRETCH, cancel, self.import_button, width=1100, height=680)
        self._read()

    @property
    def options(self) -> ImportOptions:
        return ImportOptions(
            path_in(self.images),
            self.format.currentData() or None,
            self.dataset.text().strip() or None,
            dict(self.fields.chosen),
            self.skip_bad.isChecked(),
        )

    @property
    def is_settled(self) -> bool:
        return not (self._reading.is_running or self.fields.pause.isActive() or self._requests)

    def _settings(self) -> QLayout:
        images = path_field(
            self.images, lambda: ask_folder(self, "Where are the images?", self._paths[0].parent)
        )
        form = form_of({"Format": self.format, "Dataset": self.dataset, "Images": images})
        form.addRow(label("Which field holds what", "title"))
        for key, box in self.fields.boxes.items():
            form.addRow(key.replace("_", " ").capitalize(), box)
        hint = "Join several fields with commas, as in A,B,C,D. Other fields are kept too."
        form.addRow(label(hint, "quiet", wrap=True))
        return form

    def _sample_list(self) -> QListWidget:
        samples = QListWidget()
        samples.setWordWrap(True)
        samples.setSpacing(5)
        samples.setIconSize(QSize(_THUMBNAIL, _THUMBNAIL))
        samples.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        samples.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        samples.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        samples.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        return samples

    def _format_chosen(self) -> None:
        self.fields.chosen.clear()
        self._read()

    def _read(self) -> None:
        options = self.options
        self._reading.start(
            lambda _: preview_file(self._paths[0], options),
            self._show,
            lambda problem: self._show(Preview(problem=problem)),
        )

    def _show(self, preview: Preview) -> None:
        self.preview = preview
        heading = self._paths[0].name
        if len(self._paths) > 1:
            heading += f" and {len(self._paths) - 1} more"
        if preview.label:
            heading += f": {preview.label}"
        self.recognised.setText(heading)
        warnings = [preview.problem] if preview.problem else preview.notes
        show_text(self.problem, "\n".join(f"⚠ {without_flags(text)}" for text in warnings))
        self.dataset.setPlaceholderText(preview.dataset)
        if preview.field_names:
            self.fields.suggest(preview.field_names, preview.mapping)
        self.samples.clear()
        for sample in preview.samples:
            QListWidgetItem(_described(sample), self.samples)
        self._requests = {
            index: ImageRequest(sample.images[0].path, sample.images[0].series)
            for index, sample in enumerate(preview.samples)
            if sample.images
        }
        self._cache.want(list(self._requests.values()))
        self._show_images()

    def _show_images(self) -> None:
        for index, request in list(self._requests.items()):
            if loaded := self._cache.get(request):
                del self._requests[index]
                item = self.samples.item(index)
                if loaded.image is None:
                    item.setText(f"{item.text()}\n⚠ {loaded.problem}")
                else:
                    item.setIcon(QIcon(QPixmap.fromImage(thumbnail_of(loaded.image, 2 * _THUMBNAIL))))

    def _stop(self) -> None:
        self.fields.pause.stop()
        self._reading.cancel()
        self._requests = {}
        self._cache.close()


def _described(sample: Sample) -> str:
    images = counted(len(sample.images), "image") if sample.images else "no image"
    facts = (sample.id, sample.modality, sample.task, images)
    options = "   ".join(f"{letter}: {text}" for letter, text in sample.options.items())
    letters = " and ".join(sample.right_letters)
    answer = f"Answer: {letters}, {sample.given_answer}" if letters else f"Answer: {sample.answer}"
    lines = (" · ".join(filter(None, facts)), sample.question, options, answer)
    return "\n".join(line[:240].replace("\n", " ") for line in lines if line)
