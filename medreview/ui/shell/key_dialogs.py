"""The help overlay and the dialog that changes keys. Both list the action table."""

from collections import defaultdict
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QFormLayout, QKeySequenceEdit, QScrollArea, QTextBrowser, QWidget

from medreview.ui.widgets import theme
from medreview.ui.widgets.action_table import MENUS, MOUSE, SPECS
from medreview.ui.widgets.actions import Actions
from medreview.ui.widgets.basic import STRETCH, column, label, push_button, row
from medreview.ui.widgets.forms import dialog_buttons

_HELP_COLUMNS = (
    ("Review", "Reason", "Round"),
    ("Correct", "Choose", "File", "Adjudicate"),
    ("View", "Window", "Reply"),
    ("Mouse", "Measure", "Compare", "Tag", "Help"),
)


class HelpOverlay(QDialog):
    def __init__(self, window: QWidget, actions: Actions) -> None:
        super().__init__(window)
        self.setWindowTitle("Keys and mouse")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.page = QTextBrowser()
        self.page.setHtml(_help_page(actions))
        self.setLayout(column(self.page))
        self.resize(int(window.width() * 0.94), int(window.height() * 0.9))
        QShortcut(actions["help"].shortcut(), self).activated.connect(self.accept)


def _help_page(actions: Actions) -> str:
    groups: dict[str, list[tuple[str, str]]] = defaultdict(list, Mouse=list(MOUSE.items()))
    for title, specs in MENUS.items():
        for spec in specs:
            if spec and actions.key(spec.id):
                groups[spec.submenu or title].append((actions.key(spec.id), spec.text.rstrip("…")))

    def section(title: str) -> str:
        rows = (
            f"<tr><td style='color:{theme.ACCENT};padding-right:8px'>{escape(key)}</td>"
            f"<td>{escape(text)}</td></tr>"
            for key, text in groups[title]
        )
        return f"<tr><td colspan=2 style='padding-top:10px'><b>{title}</b></td></tr>{''.join(rows)}"

    cells = (f"<td><table>{''.join(map(section, titles))}</table></td>" for titles in _HELP_COLUMNS)
    return f"<table width='100%' cellspacing=10><tr>{''.join(cells)}</tr></table>"


class _KeyField(QKeySequenceEdit):
    """Qt's own would record Esc as the new key. This one leaves it to the dialog, which closes."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Cancel):
            event.ignore()
        else:
            super().keyPressEvent(event)


class RebindDialog(QDialog):
    def __init__(self, window: QWidget, actions: Actions) -> None:
        super().__init__(window)
        self.setWindowTitle("Change keys")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._actions = actions
        self.editors: dict[str, QKeySequenceEdit] = {}
        form = QFormLayout()
        for title, specs in MENUS.items():
            form.addRow(label(title.upper(), "title"))
            for spec in filter(None, specs):
                editor = self.editors[spec.id] = _KeyField(actions[spec.id].shortcut())
                editor.setMaximumSequenceLength(1)
                editor.setClearButtonEnabled(True)
                form.addRow(label(spec.text.rstrip("…")), editor)
        scroll, content = QScrollArea(widgetResizable=True), QWidget()
        content.setLayout(form)
        scroll.setWidget(content)
        self.problem = label("Click a key, then press the new one.", "warning", wrap=True)
        restore = push_button("Restore the defaults", self._restore_defaults)
        buttons = row(restore, STRETCH, *dialog_buttons(self, "Save"))
        self.setLayout(column(scroll, self.problem, buttons, margin=12, spacing=8))
        self.resize(520, int(window.height() * 0.85))

    def accept(self) -> None:
        keys = {action_id: editor.keySequence().toString() for action_id, editor in self.editors.items()}
        owners: dict[str, str] = {}
        for action_id, key in keys.items():
            if key and owners.setdefault(key, action_id) != action_id:
                first, second = SPECS[owners[key]].text, SPECS[action_id].text
                self.problem.setText(f"{key} is on both “{first}” and “{second}”.")
                return
        self._actions.rebind(keys)
        super().accept()

    def _restore_defaults(self) -> None:
        for action_id, editor in self.editors.items():
            editor.setKeySequence(QKeySequence(SPECS[action_id].key))
