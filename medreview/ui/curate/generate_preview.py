"""Shows a few questions beside their pictures, before anything is stored."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QDialog, QLabel, QListWidget, QWidget

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress
from medreview.domain.sample import Sample
from medreview.generate.preview import Preview
from medreview.runtime.scan_workers import ScanWorkers
from medreview.served.worker_functions import pictures_of
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import STRETCH, column, label, row
from medreview.ui.widgets.forms import dialog_buttons, lay_out_dialog

_SIDE = 340
_MOST_IMAGES = 2
_MOST_WARNINGS = 4


def pictures_for(samples: Sequence[Sample], progress: Progress) -> list[list[bytes]]:
    """For each sample, a PNG of its first and last image. A volume is cut through its box, if it has one."""
    found: list[list[bytes]] = []

    def draw(sample: Sample) -> None:
        found.append([])
        bare = sample.replace(images=tuple(image.replace(masks={}) for image in sample.images))
        with suppress(MedReviewError):  # The dialog says that there is no picture.
            drawn = workers.call(pictures_of, bare, 1, 2 * _SIDE, [()] * len(sample.images))
            for slices in drawn if len(drawn) <= _MOST_IMAGES else (drawn[0], drawn[-1]):
                found[-1].append(max(slices, key=lambda each: len(each[0]))[1])  # A box lengthens the note.

    with ScanWorkers(lambda: progress("Drawing the pictures", len(found), len(samples)), 1) as workers:
        for sample in samples:
            workers.start(partial(draw, sample))
            workers.wait()
    return found


class PreviewDialog(QDialog):
    """Accepting it asks for the generation."""

    def __init__(self, parent: QWidget, preview: Preview, pictures: list[list[bytes]]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Preview")
        self._samples, self._pictures = preview.samples, pictures
        self.list = QListWidget(horizontalScrollBarPolicy=Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setAccessibleName("Examples")
        self.list.setFixedWidth(theme.scaled(240))
        cases = list(dict.fromkeys(sample.images[:1] and sample.images[0].path for sample in self._samples))
        for sample in self._samples:
            case = cases.index(sample.images[:1] and sample.images[0].path) + 1
            self.list.addItem(f"Image {case} · {sample.task or 'Question'}")
        self._frames = [label(role="quiet") for _ in range(_MOST_IMAGES)]
        self.question, self.options = label(role="title", wrap=True), label(wrap=True)
        warnings = preview.report.warnings
        notes = warnings[:_MOST_WARNINGS]
        if len(warnings) > len(notes):
            notes.append(f"{len(warnings) - len(notes)} more will be listed after generating.")
        shown = column(row(*self._frames, STRETCH), self.question, self.options, STRETCH, spacing=10)
        body = column(
            label(preview.summary, "secondary", wrap=True),
            row(self.list, shown, grow=shown, spacing=16),
            label("\n".join(notes), "quiet", wrap=True),
            spacing=12,
        )
        self.list.currentRowChanged.connect(self._show)
        self.list.setCurrentRow(0)
        lay_out_dialog(self, body, STRETCH, *dialog_buttons(self, "Generate"), width=1000, height=700)
        self.list.setFocus()

    def _show(self, at: int) -> None:
        sample, pictures = self._samples[at], self._pictures[at]
        for frame in self._frames:
            frame.clear()
        for frame, png in zip(self._frames, pictures, strict=False):
            self._draw(frame, png)
        if sample.images and not pictures:
            self._frames[0].setText("The image cannot be shown here.")
        self.question.setText(sample.question)
        lines = [f"{letter}.  {text}" for letter, text in sample.options.items()]
        self.options.setText("\n".join([*lines, "", f"Answer: {sample.given_answer}"]).strip())

    def _draw(self, frame: QLabel, png: bytes) -> None:
        picture, ratio = QPixmap(), self.devicePixelRatioF()
        picture.loadFromData(png)
        picture = picture.scaled(
            QSize(_SIDE, _SIDE) * ratio,
            Qt.AspectRatioMode.KeepAspectRatio,
            Qt.TransformationMode.SmoothTransformation,
        )
        picture.setDevicePixelRatio(ratio)
        frame.setPixmap(picture)
