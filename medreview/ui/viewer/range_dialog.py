"""Asks for the values that the brush is to keep to."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QWidget

from medreview.imaging.image import Image
from medreview.ui.widgets.basic import STRETCH, column, label, push_button, row

_FARTHEST = 1e9


class RangeDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        image: Image,
        values: tuple[float, float],
        chosen: Callable[[float, float], object],
    ) -> None:
        super().__init__(parent)
        self._chosen = chosen
        self.setWindowTitle("Brush within a range")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.least, self.most = (
            _box(image, values[0], "Lowest value"),
            _box(image, values[1], "Highest value"),
        )
        apply = push_button("Use this brush", self._apply, "primary")
        apply.setDefault(True)
        self.setLayout(
            column(
                label("The brush paints only where the image has these values."),
                row(label("From"), self.least, label("to"), self.most, STRETCH, spacing=8),
                row(STRETCH, push_button("Cancel", self.reject), apply, spacing=8),
                margin=16,
                spacing=12,
            )
        )

    def _apply(self) -> None:
        least, most = sorted((self.least.value(), self.most.value()))
        self.accept()
        self._chosen(least, most)


def _box(image: Image, value: float, name: str) -> QDoubleSpinBox:
    box, (low, high) = QDoubleSpinBox(), image.value_range
    box.setDecimals(0 if high - low >= 100 else 4)
    box.setRange(-_FARTHEST, _FARTHEST)
    box.setSuffix(" HU" if image.in_hounsfield_units else "")
    box.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
    box.setValue(value)
    box.setAccessibleName(name)
    return box
