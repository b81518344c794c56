"""The tools for editing a mask, under the toolbar. It shows only while one is edited."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu, QSizePolicy, QSlider, QToolButton, QWidget

from medreview.ui.viewer.gestures import MASK_TOOLS
from medreview.ui.viewer.mask_commands import LARGEST_BRUSH
from medreview.ui.viewer.state import ViewerState
from medreview.ui.widgets import theme
from medreview.ui.widgets.actions import Actions
from medreview.ui.widgets.basic import STRETCH, divider, label, row, tool_button
from medreview.ui.widgets.icons import icon

_HEIGHT, _ICON, _MARGIN, _SPACING = 44, 20, 6, 3
_BUTTONS = {"mask.brush": "Brush", "mask.erase": "Erase", "mask.cut": "Cut", "mask.box": "Outline from a box"}
_MORE = (
    ("mask.range", "mask.ball", "mask.cut_through", "mask.fill"),
    ("mask.remove", "mask.split", "mask.join", "mask.reclassify"),
)


class EditBar(QFrame):
    size_chosen = Signal(int)
    undo_wanted = Signal()
    redo_wanted = Signal()

    def __init__(self, state: ViewerState, actions: Actions) -> None:
        super().__init__()
        self._state, self._actions = state, actions
        self.setProperty("role", "editbar")
        self.tool_buttons = {}
        for tool, text in _BUTTONS.items():
            actions[tool].setIcon(icon(MASK_TOOLS[tool].icon))
            actions[tool].setIconVisibleInMenu(False)
            self.tool_buttons[tool] = actions.button(tool, text)
        self.more_menu = QMenu(self)
        self.more_menu.aboutToShow.connect(self._offer_more)
        self.more_button = tool_button("More", tip="More ways to edit the mask", role="opens")
        self.more_button.setCheckable(True)
        self.more_button.setMenu(self.more_menu)
        self.more_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Brush size")
        self.slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.slider.setFixedWidth(64)
        self.slider.valueChanged.connect(self.size_chosen)
        self._size_caption, self.size_label = label("Size", "secondary"), label(role="secondary")
        self._size_caption.setContentsMargins(_SPACING, 0, _SPACING, 0)
        self.undo_button = tool_button("Undo", self.undo_wanted.emit, "Undo the last change to the mask")
        self.undo_button.setIcon(icon("arrow-u-up-left"))
        self._old, self._new = _Key("Old", Qt.PenStyle.DotLine), _Key("New", Qt.PenStyle.SolidLine)
        self._row = row(
            *self.tool_buttons.values(),
            self.more_button,
            divider(upright=True),
            self._size_caption,
            self.slider,
            self.size_label,
            divider(upright=True),
            self.undo_button,
            STRETCH,
            self._old,
            self._new,
            spacing=_SPACING,
        )
        self._row.setContentsMargins(_MARGIN, 0, _MARGIN, 0)
        self.setLayout(self._row)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._fitted_for: object = None
        self.hide()

    def sizeHint(self) -> QSize:
        return QSize(0, theme.scaled(_HEIGHT))

    def update_controls(self) -> None:
        session, size = self._state.editor.session, self._state.editor.brush.size
        self.setVisible(session is not None)
        if session is None:
            return
        self.slider.blockSignals(True)
        self.slider.setRange(1, LARGEST_BRUSH[session.image.calibrated])
        self.slider.setValue(size)
        self.slider.blockSignals(False)
        self.size_label.setText(f"{size} {'mm' if session.image.calibrated else 'px'}")
        self.more_button.setChecked(self._state.tool in MASK_TOOLS.keys() - _BUTTONS.keys())
        self.undo_button.setEnabled(session.can_undo)
        self._new.colour = QColor(session.colour)
        self._new.update()
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """As room runs out the captions go, one by one, and then the legend."""
        wanted = self.width(), theme.scaled(_HEIGHT)
        if wanted == self._fitted_for:
            return
        self._fitted_for = wanted
        self.size_label.setFixedWidth(self.size_label.fontMetrics().horizontalAdvance("200 px"))
        captioned = [self.undo_button, *reversed(self.tool_buttons.values())]
        spare: list[QWidget] = [self._size_caption, self._new, self._old]
        for button in captioned:
            button.setIconSize(QSize(theme.scaled(_ICON) + _SPACING, theme.scaled(_ICON)))
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for widget in spare:
            widget.show()
        for button in captioned:
            if self._is_too_wide():
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
        for widget in spare:
            if self._is_too_wide():
                widget.hide()

    def _is_too_wide(self) -> bool:
        self._row.invalidate()
        return self._row.sizeHint().width() > self.width()

    def _offer_more(self) -> None:
        self.more_menu.clear()
        for group in _MORE:
            self.more_menu.addActions(
                [self._actions[each] for each in group if self._actions[each].isEnabled()]
            )
            self.more_menu.addSeparator()
        session = self._state.editor.session
        redo = self.more_menu.addAction(f"Redo\t{self._actions.key('redo')}")
        redo.setEnabled(bool(session and session.can_redo))
        redo.triggered.connect(self.redo_wanted)


class _Key(QWidget):
    """One line of the legend."""

    _LINE, _GAP = 20, 6

    def __init__(self, text: str, style: Qt.PenStyle) -> None:
        super().__init__()
        self._text, self._style, self.colour = text, style, QColor(theme.TEXT)

    def sizeHint(self) -> QSize:
        return self.fontMetrics().size(0, self._text) + QSize(self._LINE + 2 * self._GAP, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QPen(self.colour, 2, self._style, Qt.PenCapStyle.FlatCap))
            painter.drawLine(0, self.height() // 2, self._LINE, self.height() // 2)
            painter.setPen(QColor(theme.SECONDARY))
            beside = self.rect().adjusted(self._LINE + self._GAP, 0, 0, 0)
            painter.drawText(beside, Qt.AlignmentFlag.AlignVCenter, self._text)
