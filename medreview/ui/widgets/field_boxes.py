"""The form in which a user says which field of a file holds what."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QWidget


class FieldBoxes(QObject):
    edited = Signal()
    paused = Signal()  # The user has stopped typing.

    def __init__(self, parent: QWidget, keys: Iterable[str]) -> None:
        super().__init__(parent)
        self.chosen: dict[str, str] = {}  # By the user.
        self.pause = QTimer(self, singleShot=True, interval=250)
        self.pause.timeout.connect(self.paused)
        self.boxes = {key: narrow_box() for key in keys}
        for key, box in self.boxes.items():
            box.setEditable(True)
            box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
            box.currentTextChanged.connect(partial(self._choose, key))

    def __getitem__(self, key: str) -> QComboBox:
        return self.boxes[key]

    def suggest(self, field_names: Sequence[str], mapping: Mapping[str, str]) -> None:
        """What the user chose stays."""
        for key, box in self.boxes.items():
            if key not in self.chosen:
                box.blockSignals(True)
                box.clear()
                box.addItems(["", *field_names])
                box.setCurrentText(mapping.get(key, ""))
                box.blockSignals(False)

    def _choose(self, key: str, text: str) -> None:
        self.chosen[key] = text.strip()
        self.pause.start()
        self.edited.emit()


def narrow_box(letters: int = 17) -> QComboBox:
    """A list that does not widen for a long entry."""
    box = QComboBox(minimumContentsLength=letters)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    return box
